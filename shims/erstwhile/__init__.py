"""Old names keep working and warn."""
