"""The project: its root, settings, files, environment and declared versions."""
