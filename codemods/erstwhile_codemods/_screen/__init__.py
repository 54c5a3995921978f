"""Tells from a file's text, without parsing it, which of its words cannot be old names.

A word such as `float` or `dump` is everywhere, and parsing is what takes the time. The screen errs towards parsing.
"""
