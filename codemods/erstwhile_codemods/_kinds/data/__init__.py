"""Old names that code spells as data: keys, settings, and arguments that are given in a roundabout way."""
