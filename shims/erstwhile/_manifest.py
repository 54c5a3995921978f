"""Reads `renames.toml` into entries. A manifest is data: nothing here imports or runs what it names."""

import json
import keyword
import os
import re
import sys
from typing import Any

from ._entry import ANY_FUNCTION, MANUAL
from ._entry import FILE_NAME as FILE_NAME
from ._entry import KINDS as KINDS
from ._entry import Entry as Entry
from ._entry import Manifest as Manifest
from ._shorthand import expand

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT = 1
PACKS = os.path.join(os.path.dirname(__file__), "packs")
SYMBOL_PACKS = ("cuda", "numpy", "python")
_SYMBOLS = b"\n[[symbol]]"  # starts the last part of a pack, which is read only for C

_TO_UTF_8 = (
    'python -c "import pathlib, sys; p = pathlib.Path(sys.argv[1]); '
    "p.write_bytes(p.read_bytes().decode('cp1252').encode())\" FILE"
)
_COMMON = {"since", "package", "removed", "reused", "reason", "unsafe", "alias", "category", "ambiguous", "quiet"}
_CATEGORIES = ("DeprecationWarning", "FutureWarning", "PendingDeprecationWarning")
# For each kind: the keys that it needs, and those that it may have besides the common ones.
_KEYS = {
    "name": (("old", "new", "since"), ("distinct", "needs", "lacks", "result")),
    "module": (("old", "new", "since"), ()),
    "member": (
        ("of", "old", "new", "since"),
        ("distinct", "setting", "values", "each", "through", "made_by", "key", "near", "receiver", "kept_by", "unless"),
    ),
    "parameter": (("of", "old", "new", "since"), ("values", "through")),
    "value": (
        ("of", "parameter", "old", "new", "since"),
        ("position", "repeats", "part", "literal", "through", "unless"),
    ),
    "call": (
        ("old", "new", "since"),
        ("of", "parameters", "when", "near", "receiver", "kept_by", "unless", "lacks", "result"),
    ),
    "removal": (
        ("old", "advice", "since"),
        (
            "of",
            "keyword",
            "drop",
            "parameter",
            "position",
            "repeats",
            "parameters",
            "when",
            "star",
            "setting",
            "through",
            "near",
            "receiver",
            "unless",
            "attributes_of",
            "called_as",
            "successors",
        ),
    ),
    "symbol": (("old", "since"), ("new", "advice", "of", "header")),
}
# `read_form` checks these.
_COMPOUND = {
    "when",
    "values",
    "drop",
    "through",
    "made_by",
    "near",
    "receiver",
    "kept_by",
    "unless",
    "result",
    "attributes_of",
    "successors",
}
_OF_FORMS = {*_COMPOUND, "literal", "position", "parameter", "star", "setting", "each", "called_as", "key"}
_TYPES = {
    "ambiguous": bool,
    "distinct": bool,
    "keyword": bool,
    "position": int,
    "repeats": int,
    "star": bool,
    "part": bool,
    "literal": bool,
    "quiet": bool,
}
_TYPE_NAMES = {bool: "true or false", int: "a whole number", str: "a quoted string"}
VERSION = re.compile(r"(\d+!)?\d+(\.\d+)*([-_.]?(a|b|rc)\d*)?([-_.]?post\d*)?([-_.]?dev\d*)?\Z", re.ASCII)


class ManifestError(ValueError):
    """A manifest, or one of its entries, cannot be used. The message names the file, the entry and the cause."""


def pack_names() -> list[str]:
    """Those that have names in Python."""
    return sorted(name[:-5] for name in os.listdir(PACKS) if name.endswith(".toml") and name != "cuda.toml")


def load_symbols(pack: str) -> Manifest:
    """The names in C of one of `SYMBOL_PACKS`. Its `entries` are the names that only Cython has."""
    with open(path := os.path.join(PACKS, f"{pack}.toml"), "rb") as file:
        start, *symbols = file.read().replace(b"\n[[pxd]]", b"\n[[name]]").partition(_SYMBOLS)
    header = re.findall(rb"\n(?:format|package|oldest) = .*", start)[:3]
    return parse(b"".join([*header, *symbols]), path)


def load(path: str | os.PathLike[str]) -> Manifest:
    """Read a manifest and refuse it if any part is faulty."""
    manifest = load_leniently(path)
    if manifest.problems:
        raise ManifestError("\n".join(manifest.problems))
    return manifest


def load_leniently(path: str | os.PathLike[str]) -> Manifest:
    """Read what can be read of a manifest. Never raises: faults are listed in `problems`."""
    path = os.fspath(path)
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        return Manifest(path, "", (), (f"{path}: cannot be read: {error.strerror}",))
    return parse(data.partition(_SYMBOLS)[0] if os.path.dirname(path) == PACKS else data, path)


def read_toml(data: bytes) -> dict[str, Any]:
    """Parse TOML in UTF-8 or UTF-16, with or without a byte-order mark. Raises `ValueError`."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8; if the file is in Windows-1252, run: {_TO_UTF_8}") from None
    try:
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def parse(data: bytes, path: str) -> Manifest:
    """Like `load_leniently`, for a file's content; `path` is only for messages."""
    try:
        table = read_toml(data)
        package = _check_header(table)
    except ManifestError as error:
        return Manifest(path, "", (), (f"{path}: {error}",))
    except ValueError as error:
        return Manifest(path, "", (), (f"{path}: not valid TOML: {error}",))

    header = {"package": package, "category": table.get("category", ""), "quiet": table.get("quiet", False)}
    header["through"] = tuple(table.get("through", ()))
    problems = []
    entries: dict[str, Entry] = {}
    labels: dict[str, str] = {}
    for kind, items in table.items():
        if kind in ("format", "package", "category", "quiet", "oldest", "through"):
            continue
        if kind not in _KEYS:
            problems.append(f"{path}: unknown key `{kind}`; the kinds of entry are {', '.join(_KEYS)}")
            continue
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            problems.append(f"{path}: `{kind}` must be a list of tables, each headed [[{kind}]]")
            continue
        for number, item in enumerate(items, 1):
            label = f"[[{kind}]] {number}" + (f" ({item['old']})" if isinstance(item.get("old"), str) else "")
            try:
                for entry in [_entry(kind, each, header) for each in expand(kind, item)]:
                    if (subject := entry.label) in entries:
                        raise ManifestError(f"a duplicate of {labels[subject]}")
                    entries[subject], labels[subject] = entry, label
            except ValueError as error:
                problems.append(f"{path}: {label}: {error}")
    for cycle in cycles_in(entries):
        problems.append(f"{path}: {labels[cycle[0]]}: a cycle of renames: {' -> '.join([*cycle, cycle[0]])}")
        for subject in cycle:
            del entries[subject]
    symbols = tuple(entries.pop(subject) for subject in [*entries] if entries[subject].kind == "symbol")
    return Manifest(
        path, package, tuple(entries.values()), tuple(problems), symbols, tuple(table.get("oldest", {}).items())
    )


def _check_header(table: dict[str, Any]) -> str:
    version, package = table.get("format"), table.get("package")
    if type(version) is not int or version < 1:
        raise ManifestError(f"needs `format = {FORMAT}` before its first entry")
    if version > FORMAT:
        raise ManifestError(f"format {version} is newer than this Erstwhile reads ({FORMAT}); upgrade Erstwhile")
    if not isinstance(package, str) or not is_distribution(package):
        raise ManifestError('needs `package = "NAME"`, the distribution that its versions refer to')
    if not isinstance(table.get("quiet", False), bool):
        raise ManifestError("`quiet` must be true or false")
    oldest = table.get("oldest", {})
    if not isinstance(oldest, dict) or not all(isinstance(it, str) and VERSION.match(it) for it in oldest.values()):
        raise ManifestError('`oldest` must be a table of versions, such as { shapes = "1.0" }')
    if "through" in table:
        from ._forms import read_list

        try:
            read_list(table, "through")
        except ValueError as error:
            raise ManifestError(str(error)) from None
    _check_category(table)
    return package


def _check_category(table: dict[str, Any]) -> None:
    if "category" in table and table["category"] not in _CATEGORIES:
        raise ManifestError(f"`category` must be one of {', '.join(_CATEGORIES)}, not {table['category']!r}")


def _entry(kind: str, item: dict[str, Any], header: dict[str, Any]) -> Entry:
    required, optional = _KEYS[kind]
    for key, value in item.items():
        if key not in _COMMON and key not in required and key not in optional:
            raise ManifestError(f"unknown key `{key}`")
        if key == "alias":
            if type(value) is not bool and value != MANUAL:
                raise ManifestError(f'`alias` must be true, false or "{MANUAL}"')
        elif key not in _COMPOUND and type(value) is not (expected := _TYPES.get(key, str)):
            raise ManifestError(f"`{key}` must be {_TYPE_NAMES[expected]}")
    for key in required:
        if key not in item:
            raise ManifestError(f"`{key}` is missing")
    for key in ("since", "removed", "reused"):
        if key in item and not VERSION.match(item[key]):
            raise ManifestError(f'`{key}` must be a version such as "2.0", not {item[key]!r}')
    if "package" in item and not is_distribution(item["package"]):
        raise ManifestError(f"`package` must be a distribution's name, not {item['package']!r}")
    _check_category(item)
    if "unsafe" in item and not item["unsafe"].strip():
        raise ManifestError("`unsafe` must say how the two differ")
    if item.get("position", 0) < 0:
        raise ManifestError("`position` counts from 0")
    if "repeats" in item and not (item["repeats"] > 0 and item.keys() >= {"parameter", "position"}):
        raise ManifestError("`repeats` must be at least 1, and needs `parameter` and `position`")
    if item.get("keyword") and "of" not in item:
        raise ManifestError("`keyword` needs `of`, the function that took it")
    if item.get("keyword") and "parameters" in item:
        raise ManifestError("`keyword` removes one argument and `parameters` one form of call; give only one")

    fields: dict[str, Any] = header | item
    if item.keys() & _OF_FORMS:
        from ._forms import read_form

        fields |= read_form(kind, item)
    if kind == "symbol":
        _check_symbol(item)
        return Entry(kind, **fields)
    names = {"value": ("parameter",), "call": ("old",), "removal": ("old",)}.get(kind, ("old", "new"))
    names = ("parameter",) if "parameter" in item else names
    if kind == "value" and item["of"].endswith(ANY_FUNCTION):
        _split_path({"of": item["of"].removesuffix(ANY_FUNCTION)}, "of", least=1)
    elif "of" in item:
        _split_path(fields, "of", least=2)
        for key in names if item.get("setting") != "key" else ():
            if not _is_identifier(item[key]):
                raise ManifestError(f"`{key}` must be a plain name, not {item[key]!r}")
    else:
        may_be_module = kind in ("module", "removal") and "parameters" not in item
        for key in names:
            _split_path(fields, key, least=1 if may_be_module else 2)
    entry = Entry(kind, **fields)
    if kind == "call" or entry.parameters is not None:
        from ._template import RECEIVER, Template

        try:
            known = Template.of(entry).parameter_names
        except ValueError as error:
            raise ManifestError(str(error)) from None
        for name in dict(entry.when).keys() - {*known, "return", "in", *[RECEIVER] * bool(entry.of)}:
            raise ManifestError(f"`when` names `{name}`, which is not among the `parameters`")
        if entry.position is not None and entry.position >= len(known):
            raise ManifestError("`position` is past the last of the `parameters`")
    return entry


def _check_symbol(item: dict[str, Any]) -> None:
    if not item.get("new") and not item.get("advice"):
        raise ManifestError("it needs `new`, or `advice` if there is no new name")
    for key in (key for key in ("of", "old", "new") if key in item):
        is_plain = "of" in item and key != "of"
        if not all(word.isidentifier() for word in ([item[key]] if is_plain else item[key].split("::"))):
            form = "a plain name" if is_plain else "a name in C, or one such as ns::name"
            raise ManifestError(f"`{key}` must be {form}, not {item[key]!r}")


def _split_path(fields: dict[str, Any], key: str, least: int) -> None:
    module, colon, attribute = fields[key].partition(":")
    dotted = f"{module}.{attribute}" if colon else module
    parts = dotted.split(".")
    if len(parts) < least or not all(map(_is_identifier, parts)):
        raise ManifestError(f"`{key}` must be a dotted path such as package.name, not {fields[key]!r}")
    if colon:
        fields[key], fields[f"{key}_module"] = dotted, module


def is_distribution(name: str) -> bool:
    letters = name.replace("-", "").replace("_", "").replace(".", "")
    return letters.isascii() and letters.isalnum() and name == name.strip("-_.")


def _is_identifier(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def cycles_in(entries: dict[str, Entry]) -> list[list[str]]:
    cycles = []
    visited: set[str] = set()
    for subject in entries:
        trail = []
        while subject in entries and subject not in visited:
            visited.add(subject)
            trail.append(subject)
            entry = entries[subject]
            subject = "" if entry.kind == "call" or entry.setting else entry.replacement
        if subject in trail:
            cycles.append(trail[trail.index(subject) :])
    return cycles
