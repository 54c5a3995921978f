"""Which findings are wanted: `select`, `ignore` and `per-file-ignores`, with ruff's rules of precedence."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from erstwhile._manifest import Entry

from ._errors import UsageError
from ._findings import Code
from ._project.distributions import canonical
from ._project.files import exclude_patterns
from ._project.ignore import Patterns
from ._project.settings import Settings
from ._rules.rulebook import Route
from ._rules.selection import all_packs, pack_entries, suggestion

_ALL = "ALL"
_LOOKS_LIKE_A_CODE = re.compile(r"ERS\d*", re.IGNORECASE)
_BRACES = re.compile(r"\{([^{}]*)\}")
# How specific a selector is, if it matches: `ALL`, a pack, and then by its length.
_NO_MATCH, _EVERYTHING, _PACK = -1, 0, 1


@dataclass(frozen=True, slots=True)
class _Selectors:
    """Codes and names cut across each other, so a selector is more specific only than one of its own sort."""

    codes: tuple[str, ...]  # prefixes of their numbers; that of `ALL` is empty
    names: tuple[str, ...]

    @classmethod
    def of(cls, words: Sequence[str]) -> _Selectors:
        prefixes = list(map(_code_prefix, words))
        names = (word.removesuffix("()") for word, prefix in zip(words, prefixes, strict=True) if prefix is None)
        return cls(tuple(prefix for prefix in prefixes if prefix is not None), tuple(names))

    def ranks(self, code: Code, entries: Collection[Entry]) -> tuple[int, int]:
        by_code = max((len(prefix) for prefix in self.codes if code.number.startswith(prefix)), default=_NO_MATCH)
        by_name = max((_rank(name, entry) for name in self.names for entry in entries), default=_NO_MATCH)
        return by_code, by_name


@dataclass(frozen=True, slots=True)
class _Layer:
    """What the settings say, or the flags."""

    starts_afresh: bool
    selected: _Selectors
    ignored: _Selectors

    def verdict(self, code: Code, entries: Collection[Entry]) -> bool | None:
        """None where it names neither the code nor the entries. On a tie, `ignore` wins."""
        selected, ignored = self.selected.ranks(code, entries), self.ignored.ranks(code, entries)
        if ignored[0] == _EVERYTHING and selected[1] > _NO_MATCH:
            ignored = _NO_MATCH, ignored[1]
        if any(_NO_MATCH < against >= favour for favour, against in zip(selected, ignored, strict=True)):
            return False
        # What is off by default does not come with a prefix.
        if code is Code.UNUSED_IGNORE and not {"", code.number}.intersection(self.selected.codes):
            return None
        return True if max(selected) > _NO_MATCH else None


@dataclass(frozen=True, slots=True)
class _PerFile:
    """A pattern counts as `exclude` reads it, and as ruff does, whose `*` also crosses folders."""

    patterns: Patterns
    globs: tuple[str, ...]
    is_negated: bool
    ignored: _Selectors

    def holds(self, path: Path) -> bool:
        steps = (self.patterns.verdict(os.fspath(step), step is not path) for step in (path, *path.parents))
        return (any(steps) or any(fnmatch(os.fspath(path), each) for each in self.globs)) != self.is_negated


class Choice:
    """Without arguments, it wants all that is on by default. `folder` holds the `saved` settings."""

    def __init__(
        self, saved: Settings | None = None, flags: Settings | None = None, folder: Path | None = None
    ) -> None:
        saved, flags = saved or Settings(), flags or Settings()
        self._layers = [_layer(each) for each in ([flags] if flags.select else [saved, flags])]
        here, there = Path.cwd(), folder or Path.cwd()
        per_file = _per_file(flags.per_file_ignores, here) or _per_file(saved.per_file_ignores, there)
        per_file += _per_file(flags.extend_per_file_ignores, here) + _per_file(saved.extend_per_file_ignores, there)
        self._for_file = cache(lambda path: [each.ignored for each in per_file if each.holds(path)])
        self._saved, self._flags = saved, flags
        self._is_plain = saved.select is None and not (_words(saved) or _words(flags))

    def wants(self, path: Path, code: Code, route: Route | None = None, *, is_implied: bool = False) -> bool:
        """`is_implied` is for a code that a selected use has come to have: only `ignore` turns that off."""
        is_wanted = code is not Code.UNUSED_IGNORE
        if self._is_plain:
            return is_wanted
        entries = (route.entry, route.first) if route else ()
        for layer in self._layers:
            verdict = layer.verdict(code, entries)
            is_wanted = is_wanted and (is_implied or not layer.starts_afresh) if verdict is None else verdict
        return is_wanted and all(max(each.ranks(code, entries)) == _NO_MATCH for each in self._for_file(path))

    @property
    def finds_unused_ignores(self) -> bool:
        return any(layer.verdict(Code.UNUSED_IGNORE, ()) for layer in self._layers)

    def check_names(self, entries: Sequence[Entry]) -> list[str]:
        """Raises `UsageError` for a flag's unknown name. Settings serve other environments too, and get warnings."""
        warnings = []
        for settings in (self._flags, self._saved):
            for name in _Selectors.of(_words(settings)).names:
                if canonical(name) in all_packs() or any(_rank(name, it) > _NO_MATCH for it in _with_packs(entries)):
                    continue
                fault = f"`{name}` is no code, pack or old name{suggestion(name, list(_with_packs(entries)))}"
                if settings is self._flags:
                    raise UsageError(fault)
                warnings.append(f"[tool.erstwhile]: {fault}")
        return warnings


def _layer(settings: Settings) -> _Layer:
    selected = _Selectors.of([*(settings.select or ()), *settings.extend_select])
    return _Layer(settings.select is not None, selected, _Selectors.of(settings.ignore))


def _per_file(pairs: Sequence[tuple[str, str]], folder: Path) -> list[_PerFile]:
    found = []
    for pattern, word in pairs:
        plain = list(_without_braces(pattern.removeprefix("!")))
        globs = tuple(os.path.join(glob.escape(os.fspath(folder)), os.path.normpath(each)) for each in plain)
        found.append(_PerFile(exclude_patterns(folder, plain), globs, pattern[:1] == "!", _Selectors.of([word])))
    return found


def _without_braces(pattern: str) -> Iterator[str]:
    if not (found := _BRACES.search(pattern)):
        yield pattern
        return
    for choice in found[1].split(","):
        yield from _without_braces(pattern[: found.start()] + choice + pattern[found.end() :])


def _words(settings: Settings) -> list[str]:
    per_file = (word for _, word in (*settings.per_file_ignores, *settings.extend_per_file_ignores))
    return list(dict.fromkeys([*(settings.select or ()), *settings.extend_select, *settings.ignore, *per_file]))


def _with_packs(entries: Iterable[Entry]) -> Iterator[Entry]:
    """A pack that this run has no need of is read only if it comes to that."""
    yield from entries
    for pack in all_packs():
        yield from pack_entries(pack)


def _code_prefix(word: str) -> str | None:
    if word == _ALL:
        return ""
    if code := Code.named(word):
        return code.number
    if not _LOOKS_LIKE_A_CODE.fullmatch(word):
        return None
    if not any(code.number.startswith(word.upper()) for code in Code):
        raise UsageError(f"there is no code {word}; the codes are {', '.join(code.number for code in Code)}")
    return word.upper()


def _rank(name: str, entry: Entry) -> int:
    """A name stands for all within it: a module for its names, a class for its members, a function for its keywords."""
    subject = entry.subject
    if name in (subject, entry.label) or (subject.startswith(name) and subject[len(name)] in ".(:"):
        return _PACK + len(name)
    return _PACK if _canonical(name) == _canonical(entry.package) else _NO_MATCH


_canonical = cache(canonical)
