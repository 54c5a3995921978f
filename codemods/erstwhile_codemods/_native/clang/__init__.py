"""Asks libclang about the tokens that are in doubt."""
