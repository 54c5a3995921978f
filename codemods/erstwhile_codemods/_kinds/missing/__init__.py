"""Names that no rule speaks of, and that the installed library plainly lacks."""
