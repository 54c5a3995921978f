"""Checks a program's text, options and headers."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from ._checks import instance, items
from ._errors import ArgumentError, BuildError
from .backends import Source


def source(text: str, options: Any, headers: Any) -> Source:
    if headers is not None and not isinstance(headers, Mapping):
        raise ArgumentError(f"headers must map names to their text, and is a {type(headers).__name__}")
    named = {_header_name(name): _text(content, f"the header {name}") for name, content in (headers or {}).items()}
    return Source(_text(text, "the program"), tuple(_words(options)), named)


def _text(text: object, what: str) -> str:
    if "\0" in (checked := instance(text, str, what)):
        # A compiler would stop reading there, and build what came before.
        raise BuildError(f"{what} is not text: it holds a NUL character")
    return checked.removeprefix("\ufeff")


def _header_name(name: object) -> str:
    path = PurePath(checked := _text(name, "a header's name"))
    if path.anchor or not path.name or ".." in path.parts:
        raise ArgumentError(f"a header's name is a relative path that leads downwards, and {name!r} is not")
    return checked


def _words(options: Any) -> Iterator[str]:
    try:
        given = shlex.split(options) if isinstance(options, str) else items(options, "options")
    except ArgumentError:
        raise
    except ValueError as error:
        raise ArgumentError(f"options cannot be split into words: {error}") from None
    words = (_text(option, "each option").strip() for option in given)
    for word in words:
        if word[:2] not in ("-D", "-I"):
            yield word
        elif value := word[2:].strip() or next(words, ""):
            yield word[:2] + value
        else:
            raise ArgumentError(f"the option {word} needs a value")
