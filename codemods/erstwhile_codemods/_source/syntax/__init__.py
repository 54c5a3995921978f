"""Parses Python of any version, and only as much of it as is asked for."""
