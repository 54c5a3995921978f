"""One module for each kind of entry, with `apply(entry, site)`; `override`, `setters` and `state` serve `member`."""
