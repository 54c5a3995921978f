"""A file as the programs that it holds: modules, notebooks and doctests."""
