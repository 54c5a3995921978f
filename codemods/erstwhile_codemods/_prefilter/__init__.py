"""Finds where old words stand, and passes over the places that the text proves harmless."""
