"""Chooses the manifests for a run, and turns their entries into rules."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from erstwhile._manifest import PACKS, Entry, Manifest, ManifestError, cycles_in, load, pack_names

from .._errors import UsageError
from .._project.distributions import canonical, find_distributions, version_of
from .._project.interpreter import Environment
from .._project.settings import Settings
from .discovery import discover
from .rule import Rule
from .versions import Versions, declared_limit, installed_limit, read_targets

# Parts that are also installed alone, and have the version numbers of the whole.
_PARTS = {"cuda-python": ("cuda-bindings",)}


def find_rules(
    settings: Settings,
    root: Path,
    environment: Environment,
    projects: Mapping[Path, Mapping[str, Any]],
    project_manifests: Callable[[], Iterable[Path]],
) -> tuple[list[Rule], list[str]]:
    """The rules, and warnings about what was skipped. `projects` holds the `[project]` tables, by folder."""
    targets = read_targets(settings.target)
    distributions = find_distributions(environment)
    if settings.manifest or settings.pack:
        entries, notices = _merged([*map(load, settings.manifest), *map(load_pack, settings.pack)])
        if notices:
            raise ManifestError("\n".join(notices))
    else:
        found = discover(project_manifests(), root, environment, distributions)
        entries, notices = _merged(found, fallback=[load_pack(name) for name in pack_names()])

    # The project's own code is whatever its files say, however old the metadata of its last install.
    own = {canonical(str(project.get("name", ""))) for project in projects.values()}
    versions = {}
    for spelling in sorted({entry.package for entry in entries}):
        package = canonical(spelling)
        names = [package, *_PARTS.get(package, ())]
        present = next((name for name in names if name in distributions and name not in own), package)
        metadata = None if present in own else distributions.get(present)
        installed = environment.version if package == "python" else version_of(metadata) if metadata else None
        bounds = (declared_limit(name, projects, notices) for name in names if package not in targets)
        declared = next(filter(None, bounds), None)
        versions[spelling] = Versions(targets.get(package), installed_limit(present, installed), declared)
    idle = targets.keys() - map(canonical, versions)
    notices += [f"the target for {package} has no effect: no rule is about that package" for package in sorted(idle)]
    return [rule for entry in entries if (rule := versions[entry.package].weigh(entry))], notices


@functools.cache
def load_pack(name: str) -> Manifest:
    if name not in pack_names():
        raise UsageError(f"there is no pack called {name}; the packs are {', '.join(pack_names())}")
    return load(os.path.join(PACKS, f"{name}.toml"))


def _merged(manifests: Sequence[Manifest], fallback: Sequence[Manifest] = ()) -> tuple[list[Entry], list[str]]:
    """One entry for each old name, and what is wrong. `fallback` gives way quietly: a library knows better."""
    entries: dict[str, Entry] = {}
    origins = {}
    faults = [problem for manifest in manifests for problem in manifest.problems]
    for position, manifest in enumerate([*manifests, *fallback]):
        for entry in manifest.entries:
            subject = entry.subject
            if subject not in entries:
                entries[subject], origins[subject] = entry, manifest.path
            elif position < len(manifests) and entries[subject].replacement != entry.replacement:
                faults.append(f"{manifest.path}: {subject}: {origins[subject]} gives it another replacement")
    for cycle in cycles_in(entries) if manifests else ():
        files = " and ".join(dict.fromkeys(origins[subject] for subject in cycle))
        faults.append(f"{files}: a cycle of renames: {' -> '.join([*cycle, cycle[0]])}")
        for subject in cycle:
            del entries[subject]
    return list(entries.values()), faults
