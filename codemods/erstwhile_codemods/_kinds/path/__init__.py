"""Functions, classes, constants and modules, which code reaches by a dotted path."""
