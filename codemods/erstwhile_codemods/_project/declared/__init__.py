"""The versions that a project asks for, from each kind of file that says so."""
