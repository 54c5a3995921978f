"""Scores what `erstwhile suggest` printed against the plain renames in our packs. For suggest_accuracy.py.

A plain rename is a `name`, `module`, `member` or `parameter` entry that has no `unsafe` and no `values`, and whose new
name is in the same library. It is found if a confident entry takes its old name to its new one, or to another path
of the same object.
"""

from pathlib import Path

import erstwhile
from erstwhile import _manifest
from erstwhile_codemods._author.api import Api
from erstwhile_codemods._author.library import read_library
from erstwhile_codemods._dotted import is_within, last, parent, top


def plain_renames(pack):
    entries = _manifest.load(Path(erstwhile.__file__).with_name("packs") / f"{pack}.toml").entries
    renames = (each for each in entries if each.kind in ("name", "module", "member", "parameter"))
    return [
        each for each in renames if not (each.unsafe or each.values) and (each.of or top(each.new) == top(each.old))
    ]


def is_move(entry):
    """Whether only its module changed."""
    return not entry.of and last(entry.old) == last(entry.new)


def found_among(expected, entries, new_release):
    api = Api(read_library(new_release).packages)
    by_word = {}
    for each in entries:
        by_word.setdefault(last(each.old), []).append(each)
    modules = [each for each in entries if each.kind == "module"]
    return {
        rename
        for rename in expected
        if any(_covers(api, each, rename) for each in (*by_word.get(last(rename.old), ()), *modules))
    }


def _covers(api, entry, rename):
    if rename.of:
        return (entry.kind, entry.old, entry.new) == (rename.kind, rename.old, rename.new) and _inherits(
            api, rename, entry
        )
    if entry.kind == "module":
        return is_within(rename.old, entry.old) and _same(
            api, entry.new + rename.old.removeprefix(entry.old), rename.new
        )
    # An entry also holds for the other modules that offer its new name.
    reaches = entry.old == rename.old or (
        not is_move(entry) and _same(api, f"{parent(rename.old)}.{last(entry.new)}", entry.new)
    )
    return entry.kind == "name" and reaches and _same(api, entry.new, rename.new)


def _same(api, first, second):
    one, other = api.find(first), api.find(second)
    if not one or not other:
        return first == second
    return api.original(one) is api.original(other) or (one.target != "" and one.target == other.target)


def _inherits(api, rename, entry):
    """Whether the entry is about the rename's class or method, or about one of a base class."""
    if _same(api, rename.of, entry.of):
        return True
    owners = [(rename.of, entry.of)]
    if last(rename.of) == last(entry.of):
        owners.append((parent(rename.of), parent(entry.of)))
    return any((own := api.find(mine)) and api.find(base) in api.lineage(own) for mine, base in owners)
