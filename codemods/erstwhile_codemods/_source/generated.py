"""The blocks that `erstwhile generate` writes. They declare old names for type checkers, and are no uses of them."""

from __future__ import annotations

import re

from erstwhile._compiling import BEGIN, END

_BLOCK = re.compile(rb"^[ \t]*%b.*?^[ \t]*%b" % (re.escape(BEGIN.encode()), re.escape(END.encode())), re.M | re.S)
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def without_generated_blocks(code: bytes) -> bytes:
    """With spaces in their place, so that all else stays where it is."""
    return _BLOCK.sub(lambda block: block[0].translate(_BLANK), code) if BEGIN.encode() in code else code
