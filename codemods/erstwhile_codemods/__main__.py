"""`python -m erstwhile_codemods` is the `erstwhile` command."""

from ._cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
