"""Proves the types of receivers, through ty."""
