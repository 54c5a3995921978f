"""Finds the renames between two releases."""
