#!/usr/bin/env python3
"""Compare `erstwhile migrate --unsafe-fixes` with django-upgrade on published Django projects.

A change is an occurrence of a name that django-upgrade's fixers for imports and names take out of a file. It is matched
if Erstwhile takes it out too, and aliased if Erstwhile writes `import new as old`, since other code may take the name
from there. Run it with Python 3.12 or later, where Erstwhile is installed. It downloads the projects.
"""

from __future__ import annotations

import argparse
import re
import shutil
import sys
import tempfile
import tokenize
import venv
from collections import Counter
from pathlib import Path

from releases import ERSTWHILE, Release, download, require

PROJECTS = ["django-oscar==2.0.4", "django-cms==3.7.4", "wagtail==2.5.2", "djangorestframework==3.9.4"]
DJANGO = "6.1"
REQUIREMENTS = [f"django=={DJANGO}.*", "django-upgrade==1.33.0"]
# Its other fixers change settings, or restyle code that still works.
FIXERS = """
    admin_lookup_needs_distinct assert_set_methods check_constraint_condition compatibility_imports django_urls
    email_validator null_boolean_field postgres_aggregate_order_by postgres_float_range_field queryset_paginator
    render_to_response signal_providing_args staticfiles_find_all stringagg testcase_databases timezone_fixedoffset
    transaction_savepoint utils_encoding utils_http utils_text utils_timezone utils_translation
""".split()  # noqa: SIM905
# These go when it joins two imports, or turns a working `re_path` into `path`.
NO_NAMES = {"as", "django", "from", "import", "re_path"}


def names_in(file: Path) -> Counter[str]:
    with file.open("rb") as source:
        tokens = tokenize.tokenize(source.readline)
        return Counter(each.string for each in tokens if each.type == tokenize.NAME and each.string not in NO_NAMES)


def compare(source: Path, python: str) -> tuple[Counter[str], list[str]]:
    """The changes by what became of them, and those that are left."""
    theirs, ours = (Path(shutil.copytree(source, source.with_name(name))) for name in ("theirs", "ours"))
    files = sorted(str(path.relative_to(source)) for path in source.rglob("*.py"))
    chosen = [word for fixer in FIXERS for word in ("--only", fixer)]
    require([python, "-m", "django_upgrade", "--target-version", DJANGO, *chosen, *files], theirs, allowed=(0, 1))
    options = ["--unsafe-fixes", "--python", python, "--target", f"django={DJANGO}"]
    require([*ERSTWHILE, "migrate", *options, "."], ours, allowed=(0, 1, 2))
    counts, left = Counter[str](), []
    for name in (name for name in files if (source / name).read_bytes() != (theirs / name).read_bytes()):
        before, text = names_in(source / name), (ours / name).read_bytes()
        changes, matched = before - names_in(theirs / name), before - names_in(ours / name)
        counts["matched"] += (changes & matched).total()
        for word in (changes - matched).elements():
            fate = "aliased" if re.search(rb"\w as %b\b" % word.encode(), text) else "left"
            counts[fate] += 1
            left += [f"{name}: {word}"] if fate == "left" else []
    return counts, left


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=PROJECTS, metavar="NAME==VERSION")
    projects, missed = parser.parse_args().projects, []
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(environment := Path(scratch, "environment"), with_pip=True)
        python = str(environment / ("Scripts" if sys.platform == "win32" else "bin") / "python")
        require([python, "-m", "pip", "install", "--no-compile", *REQUIREMENTS])
        print("| project | changes | matched | aliased | left |\n|---|--:|--:|--:|--:|")
        for number, project in enumerate(projects):
            release = Release(project, [], 0, wheel=True)
            counts, left = compare(download(release, python, Path(scratch, str(number))), python)
            print(
                f"| {project} | {counts.total()} | {counts['matched']} | {counts['aliased']} | {len(left)} |",
                flush=True,
            )
            missed += left
    for each in missed:
        print(f"left: {each}", file=sys.stderr)


if __name__ == "__main__":
    main()
