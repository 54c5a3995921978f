"""A manifest's entries as Markdown: one version's changes, or a guide across versions."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator, Sequence

from packaging.version import Version

from erstwhile._chains import Chains
from erstwhile._manifest import KINDS, Entry

from .markdown import code, prose


def changes(entries: Sequence[Entry], covers: Callable[[str], bool], chains: Chains | None = None) -> list[str]:
    """The blocks for the versions that `covers` accepts. With `chains`, each old name leads to the newest."""
    entries = sorted(entries, key=lambda entry: KINDS.index(entry.kind))
    begun = [entry for entry in entries if covers(entry.since)]
    ended = [entry for entry in entries if entry.removed and covers(entry.removed) and entry not in begun]
    # Users of a name that goes must not be sent to one that has been renamed by now.
    latest = max((Version(each.removed) for each in ended), default=None)
    so_far = Chains(each for each in entries if latest and Version(each.since) <= latest)
    sections = {
        "Renamed": [_item(entry, chains) for entry in begun if entry.kind != "call" and not entry.is_removal],
        "Changed": [_item(entry, chains) for entry in begun if entry.kind == "call"],
        "Deprecated": [_item(entry, chains) for entry in begun if entry.is_removal and _lingers(entry)],
        "Removed": [
            *(_item(entry, chains) for entry in begun if entry.is_removal and not _lingers(entry)),
            *(_ended_item(entry, chains or so_far) for entry in ended),
        ],
    }
    return [block for title, items in sections.items() if items for block in (f"### {title}", "\n".join(items))]


def guide(entries: Sequence[Entry], package: str, after: Version | None, upto: Version | None) -> list[str]:
    def reached(version: str) -> bool:
        return upto is None or Version(version) <= upto

    mentioned = {Version(each): each for entry in entries for each in (entry.removed, entry.since) if each}
    versions = [each for each in sorted(mentioned) if reached(str(each)) and (after is None or each > after)]
    if not versions:
        return []
    chains = Chains(entry for entry in entries if reached(entry.since))
    target = str(upto or versions[-1])
    blocks = [f"# Migrating {f'from {prose(package)} {after} to' if after else f'to {prose(package)}'} {target}"]
    blocks += _steps(package, target)
    for version in reversed(versions):
        blocks += [f"## {mentioned[version]}", *changes(entries, _is(version), chains)]
    return blocks


def _is(version: Version) -> Callable[[str], bool]:
    return lambda other: Version(other) == version


def _steps(package: str, target: str) -> Iterator[str]:
    command = f"erstwhile migrate --target {shlex.quote(f'{package}={target}')}"
    steps = [
        f"Upgrade {prose(package)} to {target}, and install Erstwhile.",
        f"In your project, run {code(f'{command} --diff')} to see the rewrite, then run it again without `--diff`.",
        "Settle what it reports. It leaves what it cannot prove, and says why.",
        "Run your tests with `-W error::DeprecationWarning` to find any old name that is left.",
    ]
    yield "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


def _lingers(entry: Entry) -> bool:
    return bool(entry.removed) and Version(entry.removed) > Version(entry.since)


def _item(entry: Entry, chains: Chains | None) -> str:
    if entry.is_removal:
        sentences = [f"{_old(entry)} has no equivalent", prose(entry.advice)]
    else:
        sentences = [f"{_old(entry)} is now {_new(entry, chains)}"]
    sentences += [prose(entry.reason), entry.unsafe and f"They differ: {prose(entry.unsafe)}"]
    if _lingers(entry):
        sentences.append(f"{'This form of call' if entry.removes_form else 'The old name'} goes in {entry.removed}")
    elif entry.is_manual and not entry.removed:
        sentences.append("The old name still works")
    elif not entry.is_removal and (entry.removed or not entry.alias):
        sentences.append("The old name no longer works")
    if entry.reused:
        sentences.append(f"From {entry.reused} the old name means something else")
    return _bullet(sentences)


def _ended_item(entry: Entry, chains: Chains | None) -> str:
    if entry.is_removal:
        return _bullet([f"{_old(entry)}, deprecated since {entry.since}", prose(entry.advice)])
    return _bullet([f"{_old(entry)}, an old name since {entry.since}", f"Use {_new(entry, chains)}"])


def _old(entry: Entry) -> str:
    if entry.kind == "module":
        return f"The module {code(entry.old)}"
    return f"{'The call ' if entry.removes_form else ''}{code(entry.subject_as_called)}"


def _new(entry: Entry, chains: Chains | None) -> str:
    return code(
        " ".join(entry.new.split()) if entry.kind == "call" else (chains.newest(entry) if chains else entry).replacement
    )


def _bullet(sentences: list[str]) -> str:
    """A manifest's reason is often a clause. Its first word may be a name, so it is not capitalised but joined."""
    text = ""
    for sentence in filter(None, sentences):
        if text and not text.endswith((".", "!", "?")):
            text += ":" if sentence[0].islower() else "."
        text += f" {sentence}"
    return f"-{text}{'' if text.endswith(('.', '!', '?')) else '.'}"
