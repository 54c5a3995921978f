"""How a suppression is spelt, after whatever starts a comment."""

import re

WORD = "erstwhile"
#: Its groups are the words, `-file`, and what the brackets hold.
IGNORE = rf"({WORD}:[ \t]*ignore(-file)?(?![\w-]))(?:[ \t]*\[([^\]\n]*)\])?"
_ANYWHERE = re.compile(IGNORE.encode())


def has_ignore(text: bytes) -> bool:
    """For code that does not parse, where comments cannot be told from strings."""
    return bool(_ANYWHERE.search(text))
