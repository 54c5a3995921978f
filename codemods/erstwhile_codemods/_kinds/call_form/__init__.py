"""Functions that stay, and lose one form of call."""
