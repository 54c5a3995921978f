"""Additions to ty's copy of the code, which let it type what has no annotation."""
