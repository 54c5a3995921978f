"""The one model of what code means: scopes, modules, names and classes, across files."""
