"""The checks of `erstwhile verify`."""
