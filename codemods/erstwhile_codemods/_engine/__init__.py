"""Runs the finders over a project, and turns their uses into a plan."""
