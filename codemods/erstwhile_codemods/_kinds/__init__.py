"""One finder for each way in which code spells a rename. `table.py` lists them."""
