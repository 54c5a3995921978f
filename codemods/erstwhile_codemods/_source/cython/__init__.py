"""Cython, presented as the Python that has the same names in the same scopes."""
