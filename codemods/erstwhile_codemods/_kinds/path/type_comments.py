"""Old paths in `# type:` comments, which type checkers still read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._findings import Code
from ..._uses import Obstacle, Use
from ..shared.scan import Scan
from .old_paths import old_path

_COMMENT = re.compile(rb"#\s*type:(?!\s*ignore)[^\n#]*")
_PATH = re.compile(rb"\w+(?:\.\w+)+")


def uses(scan: Scan, word: str) -> Iterator[Use]:
    """A bare name needs nothing here: its import keeps it bound."""
    program, resolver = scan.source.main, scan.model.resolver
    for comment in _COMMENT.finditer(program.code) if b"type:" in program.code else ():
        for path in _PATH.finditer(program.code, *comment.span()):
            first, *rest = path[0].decode().split(".")
            if word in rest and not program.is_in_string(comment.start()):
                meanings = resolver.follow(resolver.named(program.at(comment.start()), first), rest)
                if (old := old_path(scan.model, meanings)) and rest[-1 - old.following] == word:
                    obstacle = Obstacle(Code.NO_REWRITE, "it stands in a type comment")
                    yield Use(program.key, *path.span(), old.route, obstacle=obstacle)
