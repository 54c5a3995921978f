"""Puts changes on disk, all or none, or shows them as a patch."""
