"""Check a library against its manifest. Unless told otherwise, this builds its wheel, which runs its build backend."""

from __future__ import annotations

import argparse
import dataclasses
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from erstwhile._manifest import Manifest, load_leniently

from .._author.api import Api, search_path
from .._author.library import Library, Package, find_library, load_manifests
from .._author.metadata import read_needs
from .._author.public import Surface
from .._author.releases import open_release
from .._author.verify.entries import check_manual, check_names, check_ownership, check_removals
from .._author.verify.faults import Fault
from .._author.verify.losses import Losses
from .._author.verify.shipping import check_generated, check_install, lacks_declarations
from .._author.verify.symbols import check_symbols
from .._author.verify.wheel import Wheel, build_wheel, check_wheel, read_wheel
from .._errors import Problem, UsageError
from .._project.settings import Settings
from .._report.human import concise
from .._report.report import Report
from .._report.terminal import Paint
from .._rules.rule import Rule
from .._setup import Setup, set_up
from .._text import counted, printable, shown_path, tell
from .survey import survey


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", type=Path, metavar="PATH", help="the project, package or manifest (default: this project)")
    add("--against", metavar="RELEASE", help="also name what vanished since this folder, wheel, sdist or git ref")
    add("--python", metavar="PATH", help="the project's interpreter or environment (default: the active one, or .venv)")
    wheel = parser.add_mutually_exclusive_group().add_argument
    wheel("--wheel", type=Path, metavar="FILE", help="check this wheel instead of building one")
    wheel("--no-build", action="store_true", help="check no wheel, and run none of the project's code")


def execute(options: argparse.Namespace) -> int:
    library = find_library(options.path)
    manifests = load_manifests(library) if library.manifests or not options.against else {}
    wheel = read_wheel(options.wheel) if options.wheel else None
    setup = _set_up(library, manifests, options.python)
    api = Api(library.packages, search_path(setup.job.environment))
    faults = list(_lost_since(options.against, library, api, manifests)) if options.against else []
    build_failure = None
    if manifests and not wheel and not options.no_build:
        try:
            wheel = _built(library)
        except UsageError as error:
            build_failure = error  # what the other checks find is still worth showing
    faults += _check(library, api, manifests, wheel)
    plan = survey(setup)
    unread = {path: Problem(path, cause) for path, cause in api.unreadable.items()}
    report = Report(plan.findings, problems=tuple((unread | {each.path: each for each in plan.problems}).values()))
    count = _show(faults, report)
    if build_failure:
        raise build_failure
    for package in filter(lacks_declarations, manifests):
        tell("note", f"the old names of {package.name} are errors to type checkers; run `erstwhile generate`")
    entries = sum(len(each.entries) + len(each.symbols) for each in manifests.values())
    tell("note", f"{entries} {'entry' if entries == 1 else 'entries'} checked, {counted(count, 'finding')}")
    return 2 if report.problems else 1 if count else 0


def _set_up(library: Library, manifests: Mapping[Package, Manifest], python: str | None) -> Setup:
    """The library's own files under its own rules. No version holds a rule back: this source is the newest."""
    flags = Settings(python=python, manifest=tuple(each.path for each in manifests.values()))
    setup = set_up([each.path for each in library.packages], flags)
    entries = [entry for manifest in manifests.values() for entry in (*manifest.entries, *manifest.symbols)]
    # A reused name is a current one, and a library may go on using what it retires without a successor.
    rules = [Rule(entry) for entry in entries if not entry.reused and not entry.is_removal]
    job = dataclasses.replace(setup.job, rules=rules, unsafe_fixes=False, evidence=None)
    return dataclasses.replace(setup, job=job, notices=())


def _built(library: Library) -> Wheel | None:
    if not any((library.root / name).is_file() for name in ("pyproject.toml", "setup.py")):
        tell("warning", f"the wheel is not checked: {shown_path(library.root)} has no pyproject.toml or setup.py")
        return None
    tell("note", "building the wheel, which runs the project's build backend (--wheel FILE or --no-build avoids that)")
    with tempfile.TemporaryDirectory(prefix="erstwhile-") as scratch:
        return build_wheel(library.root, Path(scratch))


def _check(library: Library, api: Api, manifests: Mapping[Package, Manifest], wheel: Wheel | None) -> Iterator[Fault]:
    version = library.version or (wheel.version if wheel else "")
    for package, manifest in manifests.items():
        yield from check_ownership(library, manifest)
        yield from check_names(api, manifest)
        yield from check_symbols(package, manifest, version)
        yield from check_manual(api, manifest)
        yield from check_install(api, package, manifest, read_needs(library.root))
        yield from check_generated(package, manifest)
        yield from check_removals(api, manifest, version)
        if wheel:
            yield from check_wheel(wheel, package, manifest)


def _lost_since(name: str, library: Library, api: Api, manifests: Mapping[Package, Manifest]) -> Iterator[Fault]:
    entries = [entry for manifest in manifests.values() for entry in manifest.entries]
    with open_release(name, library.root) as release:
        packages = [each for each in release.packages if library.is_whole or library.package_of(each.name)]
        if not packages:
            raise UsageError(f"{name} has no package called {library.packages[0].name}")
        old = Surface(Api(packages))
        earlier = [entry for each in packages for entry in load_leniently(each.manifest).entries]
        losses = Losses(old, api, entries)
        lost = sorted({*losses.names(), *losses.aliases(earlier)})
    for file, cause in old.api.unreadable.items():
        tell("warning", f"{name}: {file.relative_to(release.root)} is left out: {cause}")
    for path in lost:
        package = library.package_of(path) or library.packages[0]
        yield Fault(package.manifest, 1, f"`{path}` was public in {name}, and is gone without an entry")


def _show(faults: list[Fault], report: Report) -> int:
    """Returns how many findings there are."""
    for fault in sorted(faults):
        line = f"{shown_path(fault.path)}:{fault.line}:1: {printable(fault.message)}"
        if fault.proved:
            print(line)
        else:
            tell("warning", line)
    for line in concise(report, Paint.of(sys.stdout)):
        print(line)
    return sum(fault.proved for fault in faults) + len(report.left)
