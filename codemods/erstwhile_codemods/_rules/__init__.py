"""The renames that apply to a run, weighed against the project's versions."""
