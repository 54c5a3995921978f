"""`python -m erstwhile_codemods` is the `erstwhile` command."""

import os
import sys

if __name__ == "__main__":
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():
        del sys.path[0]  # a `json.py` in the checkout must not be imported in place of Python's
    from ._cli.main import main

    raise SystemExit(main())
