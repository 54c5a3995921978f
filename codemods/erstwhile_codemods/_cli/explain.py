"""Explain an old name, from the packs or any manifest that `check` would use, or a finding's code."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator, Sequence

from erstwhile._chains import Chains
from erstwhile._manifest import Entry, load

from .._errors import UsageError
from .._findings import Code
from .._project.settings import Settings
from .._report.report import as_written
from .._rules.selection import all_packs, pack_entries, suggestion
from .._setup import set_up
from .._text import printable, tell
from .flags import read_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="NAME", help="an old name or its last part (numpy.float_, tostring), or a code (ERS101)"
    )
    parser.add_argument("--python", metavar="PATH", help="the environment whose manifests to search")
    parser.add_argument("--manifest", action="append", metavar="FILE", help="search this manifest (repeatable)")


def execute(options: argparse.Namespace) -> int:
    name = options.name.strip()
    if code := Code.named(name):
        print(f"{code.number} {code.label} ({code.grade.value})\n  {code.meaning}\n  {code.next_step}")
        return 0
    if re.fullmatch(r"ERS\d+", name, re.IGNORECASE):
        raise UsageError(f"there is no code {name}; the codes are {', '.join(code.number for code in Code)}")
    name = (name if "::" in name else name.replace(":", ".")).removesuffix("()")
    entries = _known_entries(name, read_flags(vars(options)))
    chains = Chains(entries)
    found = _matching(name, entries, chains)
    if not found:
        raise UsageError(f"no pack or manifest has an entry for {name}{suggestion(name, entries)}")
    print("\n\n".join("\n".join(map(printable, _described(entry, chains))) for entry in found))
    return 0


def _known_entries(name: str, flags: Settings) -> list[Entry]:
    """Every pack's entries, whatever is installed, and those that `check` would use here."""
    entries = {entry.label: entry for pack in all_packs() for entry in pack_entries(pack)}
    if name not in entries or flags.manifest:  # Finding manifests walks the project, so not without need.
        setup = set_up([], flags)
        for notice in setup.notices:
            tell("warning", notice)
        entries |= {rule.entry.label: rule.entry for rule in setup.job.rules}
        named = setup.settings.manifest + setup.settings.extend_manifest
        entries |= {entry.subject: entry for path in named for entry in load(path).symbols}
    return list(entries.values())


def _matching(name: str, entries: Sequence[Entry], chains: Chains) -> list[Entry]:
    """The entries of the first reading of `name` that has any, from the most exact to the loosest."""
    spellings = (name, chains.module_today(name))
    exact = [entry for entry in entries if entry.subject in spellings or entry.subject_as_called == name]
    ending = [entry for entry in entries if entry.subject.endswith((f".{name}", f"::{name}")) or entry.old == name]
    arguments = [entry for entry in entries if entry.subject.startswith(f"{name}(")]
    enclosing = [entry for entry in entries if name.startswith(f"{entry.subject}.")]
    return exact or ending or arguments or enclosing


def _described(entry: Entry, chains: Chains) -> Iterator[str]:
    newest = chains.newest(entry).replacement
    facts = {
        "becomes": as_written(entry.replacement),
        "and then": as_written(newest) if newest != entry.replacement else "",
        "values": ", ".join(f"{old} -> {new}" for old, new in entry.values),
        "advice": entry.advice,
        "header": entry.header,
        "reason": entry.reason,
        "since": f"{entry.package} {entry.since}",
        "removed": entry.removed and f"{entry.package} {entry.removed}",
        "reused": entry.reused and f"{entry.package} {entry.reused} has the name again, with another meaning",
        "differs": entry.unsafe,
        "migrate": _treatment(entry),
    }
    yield entry.label if entry.when else entry.subject_as_called
    yield from (f"  {label + ':':<10}{text}" for label, text in facts.items() if text)


def _treatment(entry: Entry) -> str:
    if entry.position is not None and not entry.parameter:
        return "names the arguments that are given by position"
    if entry.drop and not entry.of:
        return "deletes its path from a list of strings, with `--unsafe-fixes`, and reports every other use"
    if entry.drop:
        return (
            "deletes the argument" if entry.drop is True else f"deletes the argument if it is {' or '.join(entry.drop)}"
        )
    if entry.removes_form:
        return "reports the calls that fit these parameters, and leaves every other use of the name"
    if entry.is_removal:
        return "reports it, as it has no equivalent"
    rewrites = "rewrites it only with --unsafe-fixes" if entry.unsafe else "rewrites it"
    needs_proof = entry.ambiguous and entry.of
    return f"{rewrites} where the receiver is proved: other classes use this name too" if needs_proof else rewrites
