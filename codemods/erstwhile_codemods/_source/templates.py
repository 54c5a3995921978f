"""Templates that a build turns into C or Cython: those of Autoconf, CMake, NumPy, Tempita and Jinja."""

from __future__ import annotations

import re

TEMPLATE_SUFFIXES = (".in", ".src", ".tp", ".tmpl", ".j2", ".jinja", ".cmake")

_PLACEHOLDER = rb"(?s)@\w++@|\$\{[^{}\n]*+\}|\{\{(?:(?!\{\{|\}\}).)*+\}\}|\{%(?:(?!\{%|%\}).)*+%\}"
_STATEMENT = rb"\{%|\{\{\s*(?:#|py:|(?:end)?(?:for|if|def)\b|(?:elif|else|default|inherit|break|continue)\b)|.*\n"


def is_template(name: str) -> bool:
    return name.lower().endswith(TEMPLATE_SUFFIXES)


def name_of_output(name: str) -> str:
    return name.rpartition(".")[0] if is_template(name) else name


def placeholders(text: bytes) -> list[tuple[int, int]]:
    return [found.span() for found in re.finditer(_PLACEHOLDER, text)]


def masked(text: bytes) -> bytes:
    """Of the same length. A value becomes a name, or part of the one that it touches. A statement becomes spaces."""

    def mask(found: re.Match[bytes]) -> bytes:
        if re.match(_STATEMENT, found[0]):
            return re.sub(rb"[^\n]", b" ", found[0])
        return re.sub(rb"\W", b"q", found[0])

    return re.sub(_PLACEHOLDER, mask, text)
