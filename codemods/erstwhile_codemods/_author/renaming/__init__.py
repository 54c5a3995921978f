"""`erstwhile rename`: from what the author typed to the changes of the project."""
