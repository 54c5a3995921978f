"""One module for each kind of entry, with `apply(entry, site)`; `override` and `state` serve `member`."""
