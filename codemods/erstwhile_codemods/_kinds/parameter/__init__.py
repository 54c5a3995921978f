"""Renamed and removed keywords."""
