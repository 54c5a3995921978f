"""A module with `apply(entry, installation)` for each kind of entry and for `ended` ones, and those that serve them."""
