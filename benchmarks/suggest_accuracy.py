"""How many renames `erstwhile suggest` finds between published releases, and whether it pairs any wrongly.

    python benchmarks/suggest_accuracy.py [--pairs]

The releases are installed into a temporary folder. pyparsing's answers come from importing both releases, which
`suggest` never does. The other libraries have no such key: `--pairs` prints their pairs, to be read.
Exits 1 if less than 90% of pyparsing's camelCase renames are found, or if one of its pairs is wrong.
"""

import argparse
import importlib
import inspect
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from erstwhile import _manifest

RELEASES = [
    ("pyparsing", "2.4.7", "3.0.0"),
    ("PyPDF2", "1.27.12", "2.0.0"),
    ("Django", "3.2", "4.0"),
    ("Jinja2", "2.11.3", "3.0.0"),
    ("networkx", "2.8.8", "3.0"),
    ("semver", "2.13.0", "3.0.0"),
    ("Werkzeug", "0.14.1", "0.15.0"),
    ("httpx", "0.17.1", "0.20.0"),
    ("trio", "0.14.0", "0.15.0"),
]


def install(name, version, scratch):
    folder = scratch / f"{name}-{version}"
    flags = ["--quiet", "--no-deps", "--no-compile", "--only-binary", ":all:", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, f"{name}=={version}"], check=True)
    return folder


def suggest(old, new):
    """The entries, how many more are in doubt, and the CPU seconds."""
    before = os.times()
    command = [sys.executable, "-m", "erstwhile_codemods", "suggest", old, new]
    text = subprocess.run(command, check=True, capture_output=True).stdout
    after = os.times()
    manifest = _manifest.parse(text, "the output")
    if manifest.problems:
        sys.exit("\n".join(manifest.problems))
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return manifest.entries, text.count(b"\n# [["), seconds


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
    parser.add_argument("--pairs", action="store_true", help="print every proposed pair")
    options = parser.parse_args()
    good = True
    with tempfile.TemporaryDirectory() as scratch:
        for name, *versions in RELEASES:
            old, new = (install(name, version, Path(scratch)) for version in versions)
            entries, doubtful, seconds = suggest(old, new)
            kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(each.kind for each in entries).items())
            print(f"{name} {' to '.join(versions)}: {len(entries)} ({kinds}), {doubtful} in doubt, {seconds:.1f} s")
            if name == "pyparsing":
                good = score_pyparsing(entries, old, new)
            elif options.pairs:
                print(*(f"  {each.subject} -> {each.replacement}" for each in entries), sep="\n")
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
