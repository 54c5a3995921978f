"""Talks to ty, and reads its types."""
