"""One module for each kind of rename: each finds the uses of its rules and proposes their edits."""
