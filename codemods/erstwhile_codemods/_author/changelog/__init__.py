"""A manifest as Markdown."""
