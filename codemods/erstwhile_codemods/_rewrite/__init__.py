"""Writes the new code: spellings, imports and calls, as splices."""
