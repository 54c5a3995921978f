"""What `erstwhile generate` writes: declarations of the old names for type checkers, and the compiled manifest."""
