"""Turns the accepted uses of a file into its new bytes."""
