"""How many renames `erstwhile suggest` finds between published releases, and whether it pairs any wrongly.

    python benchmarks/suggest_accuracy.py [--cache FOLDER] [--missed] [--sample N] [LIBRARY ...]

pyparsing's answers come from importing both releases, and SciPy's, Pillow's and Django's from our packs. `suggest`
sees neither. The other libraries have no such key: `--sample` prints some of their entries, to be read.
Exits 1 if less than 90% of pyparsing's camelCase renames are found, if one of its pairs is wrong, or if less than 80%
of a pack's plain renames are found.
"""

import argparse
import importlib
import inspect
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from itertools import pairwise
from pathlib import Path

from suggest_packs import found_among, is_move, plain_renames

from erstwhile import _manifest
from erstwhile_codemods._author.download import download_wheel

# Over each pack's span: SciPy's every third minor release, Pillow's last of each major one, and Django's LTS releases.
RELEASES = {
    "scipy": "0.19.1 1.2.3 1.5.4 1.8.1 1.11.4 1.14.1 1.18.1",
    "pillow": "5.4.1 6.2.2 7.2.0 8.4.0 9.5.0 10.4.0 11.3.0 12.3.0 13.0.0",
    "django": "1.11.29 2.2.28 3.2.25 4.2.30 5.2.20 6.1.4",
    "pyparsing": "2.4.7 3.0.0",
    "aiohttp": "2.3.10 3.9.5",
    "alembic": "1.4.3 1.13.1",
    "folium": "0.8.3 0.16.0",
    "geopandas": "0.6.3 1.0.1",
    "hvac": "0.9.6 2.2.0",
    "imbalanced-learn": "0.4.3 0.12.3",
    "jsonschema": "2.6.0 4.22.0",
    "mkdocs": "1.0.4 1.6.0",
    "nibabel": "2.5.2 5.2.1",
    "pelican": "3.7.1 4.9.1",
    "pyjwt": "1.7.1 2.8.0",
    "python-gitlab": "1.15.0 4.6.0",
    "seaborn": "0.9.0 0.13.2",
    "sentry-sdk": "0.19.5 2.5.0",
    "tenacity": "4.12.0 8.3.0",
    "tortoise-orm": "0.16.21 0.21.3",
    "xarray": "0.15.1 2024.5.0",
}
PACKS = ("scipy", "pillow", "django")


def unpacked(name, version, cache):
    folder = cache / f"{name}-{version}"
    if not folder.exists():
        with (
            tempfile.TemporaryDirectory() as scratch,
            zipfile.ZipFile(download_wheel(f"{name}=={version}", Path(scratch))) as wheel,
        ):
            wheel.extractall(folder)
    return folder


def suggest(old, new):
    """The confident entries. All that it prints is kept beside the releases."""
    before = os.times()
    command = [sys.executable, "-m", "erstwhile_codemods", "suggest", old, new]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
    after = os.times()
    old.with_name(f"{old.name}-to-{new.name}.toml").write_bytes(text)
    manifest = _manifest.parse(text, "the output")
    if manifest.problems:
        sys.exit("\n".join(manifest.problems))
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    doubts = text.count(b"\n# [[")
    print(f"{old.name} to {new.name}: {len(manifest.entries)} entries, {doubts} in doubt, {seconds:.1f} s", flush=True)
    return manifest.entries


def score_pack(pack, folders, show_missed):
    """Each release against the next, and each against the newest."""
    expected, found, good = plain_renames(pack), {}, True
    for label, pairs in (("next", list(pairwise(folders))), ("newest", [(each, folders[-1]) for each in folders[:-1]])):
        found |= {pair: found_among(expected, suggest(*pair), pair[1]) for pair in pairs if pair not in found}
        hits = set().union(*(found[pair] for pair in pairs))
        groups = {"all": expected, "moved": list(filter(is_move, expected))}
        groups["respelt"] = [each for each in expected if not is_move(each)]
        counts = (f"{name} {len(hits.intersection(group))} of {len(group)}" for name, group in groups.items())
        print(f"  against the {label} release: {', '.join(counts)}")
        for each in expected if show_missed else ():
            if each not in hits:
                print(f"  missed: {each.subject} -> {each.new}")
        good = good and len(hits) >= 0.8 * len(expected)
    return good


def import_pyparsing(folder):
    for name in [name for name in sys.modules if name.partition(".")[0] == "pyparsing"]:
        del sys.modules[name]
    sys.path.insert(0, str(folder))
    try:
        return importlib.import_module("pyparsing")
    finally:
        del sys.path[0]


def look_up(module, path):
    for name in path.split(".")[1:]:
        module = getattr(module, name, None)
    return module


def keywords(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    named = (each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY))
    return [each.name for each in named if each.name != "self"]


def respelt(name, names):
    """The snake_case spelling of a camelCase name among `names`."""
    if name.startswith("_") or name.islower() or not name[0].islower():
        return None
    snakes = (each for each in names if each.islower() and not each.startswith("_"))
    return next((each for each in snakes if each.replace("_", "").lower() == name.lower()), None)


def expected_renames(old, new):
    """camelCase names, members and parameters that 3.0.0 spells another way, each at the class that defines it."""
    found, functions = set(), {}
    for name in old.__all__:
        if successor := respelt(name, dir(new)):
            found.add((f"pyparsing.{name}", f"pyparsing.{successor}"))
        before, after = getattr(old, name), getattr(new, successor or name, None)
        if after is not None and (inspect.isfunction(before) or inspect.isclass(before)):
            functions[f"pyparsing.{successor or name}"] = before, after
        for member in list(vars(before)) if inspect.isclass(before) and after else ():
            if member.startswith("_") or any(hasattr(base, member) for base in before.__mro__[1:]):
                continue
            if successor := respelt(member, dir(after)):
                found.add((f"pyparsing.{name}.{member}", f"pyparsing.{name}.{successor}"))
            if inspect.isroutine(getattr(before, member)) and hasattr(after, successor or member):
                pair = getattr(before, member), getattr(after, successor or member)
                functions[f"pyparsing.{name}.{successor or member}"] = pair
    for path, (before, after) in functions.items():
        pairs = ((name, respelt(name, keywords(after))) for name in keywords(before))
        found |= {(f"{path}({name}=)", f"{path}({successor}=)") for name, successor in pairs if successor}
    return found


def is_right(entry, entries, old, new):
    """Both names are one object, or the two parameters have one position or differ only in their case."""
    if entry.kind == "parameter":
        earlier = next((each.subject for each in entries if each.replacement == entry.of), entry.of)
        before, after = keywords(look_up(old, earlier)), keywords(look_up(new, entry.of))
        if entry.old not in before or entry.new not in after:
            return False
        return before.index(entry.old) == after.index(entry.new) or respelt(entry.old, after) == entry.new
    before, after = look_up(old, entry.subject), look_up(new, entry.replacement)
    # A name that 3.0.0 dropped is judged through the names that were the same object in 2.4.7.
    synonyms = [entry.subject, *(f"pyparsing.{name}" for name in old.__all__ if getattr(old, name) is before)]
    kept = (look_up(new, path) for path in synonyms)
    same = (each is after or (inspect.ismethod(each) and each == after) for each in kept)
    return before is not None and after is not None and any(same)


def score_pyparsing(entries, old_folder, new_folder):
    old, new = import_pyparsing(old_folder), import_pyparsing(new_folder)
    expected = expected_renames(old, new)
    missed = expected - {(entry.subject, entry.replacement) for entry in entries}
    wrong = [entry for entry in entries if not is_right(entry, entries, old, new)]
    good = not wrong
    for label, are_parameters in (("names and members", False), ("parameters", True)):
        total, lost = (sum(name.endswith("=)") == are_parameters for name, _ in pairs) for pairs in (expected, missed))
        print(f"  camelCase {label}: {total - lost} of {total} found")
        good = good and lost <= total / 10
    print(f"  wrong pairs: {len(wrong)} of {len(entries)}")
    for label, pairs in (("missed", sorted(missed)), ("wrong", [(each.subject, each.replacement) for each in wrong])):
        for before, after in pairs:
            print(f"  {label}: {before} -> {after}")
    return good


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=f"of {', '.join(RELEASES)} (default: all)")
    parser.add_argument("--cache", type=Path, help="keep the releases, and what suggest printed, in this folder")
    parser.add_argument("--missed", action="store_true", help="list the packs' renames that were not found")
    parser.add_argument("--sample", type=int, default=0, help="print this many entries of each library without a key")
    options = parser.parse_args()
    if unknown := set(options.libraries) - RELEASES.keys():
        parser.error(f"no releases are listed for {', '.join(sorted(unknown))}")
    good = True
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.libraries or RELEASES:
            folders = [unpacked(name, version, options.cache or Path(scratch)) for version in RELEASES[name].split()]
            if name in PACKS:
                good &= score_pack(name, folders, options.missed)
            elif name == "pyparsing":
                good &= score_pyparsing(suggest(*folders), *folders)
            else:
                entries = suggest(*folders)
                for each in random.Random(0).sample(entries, min(options.sample, len(entries))):
                    print(f"  {each.subject_as_called} -> {each.replacement}")
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
