"""Chooses the manifests for a run, and turns their entries into rules."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from erstwhile._manifest import (
    PACKS,
    SYMBOL_PACKS,
    Entry,
    Manifest,
    ManifestError,
    cycles_in,
    load,
    load_symbols,
    pack_names,
)
from erstwhile._packs import LIBRARIES

from .._errors import UsageError
from .._project.distributions import canonical, find_distributions, is_installed_from, version_of
from .._project.environment import installed_names
from .._project.interpreter import Environment
from .._project.parts import Scope
from .._project.settings import Settings
from .._text import shown_path
from .demand import C_NAMES
from .discovery import discover
from .rule import Rule
from .versions import Bounds, Limit, Versions, installed_limit, read_targets

# Parts that are also installed alone, and have the version numbers of the whole.
_PARTS = {
    "cuda-python": ("cuda-bindings",),
    "cuda": ("cuda-toolkit", "cuda-version", "nvidia-cuda-nvcc", "nvidia-cuda-runtime", "nvidia-cuda-runtime-cu12"),
}
_NAMED = 5  # absent dependencies in one warning


class RuleFinder:
    """The rules for each part of a project. `notices` gets warnings about what was skipped."""

    def __init__(
        self,
        settings: Settings,
        root: Path,
        project_manifests: Callable[[], Iterable[Path]],
        wanted_packs: Callable[[], Iterable[str]],
        has_c: bool = False,
    ) -> None:
        self._has_c, self._wanted_packs = has_c, functools.cache(wanted_packs)
        self._settings, self._root, self._project_manifests = settings, root, project_manifests
        self._targets = read_targets(settings.target)
        self._distributions = functools.cache(find_distributions)
        self._installed_names = functools.cache(installed_names)
        self._entries = functools.cache(self._load)
        self._weighed: dict[tuple[Environment, tuple[Versions, ...]], list[Rule]] = {}
        self._packages: set[str] = set()
        self._oldest: dict[str, str] = {}
        self._described: set[str] = set()  # the packages whose own manifest was found
        self.notices: list[str] = []

    def rules(self, scope: Scope, importers: Sequence[Scope] = ()) -> list[Rule]:
        """Scopes whose environment and versions are the same get the very same list."""
        entries, packages = self._entries(scope.environment)
        declarations = list(dict.fromkeys(each for it in (scope, *importers) for each in it.declarations))
        chosen = [it.environment for it in (scope, *importers)]
        environments = list(dict.fromkeys([*chosen, *(each.own for each in chosen if each.own)]))
        # The project's own code is whatever its files say, however old the metadata of its last install.
        own = {declaration.name for declaration in declarations}
        has_revision = functools.partial(self._has_revision, scope.environment)
        bounds = Bounds(declarations, self.notices, has_revision)
        versions = {}
        for spelling, is_packed in packages.items():
            names = [canonical(spelling), *_PARTS.get(canonical(spelling), ())]
            oldest = self._oldest.get(names[0], "0")
            installed = [self._installed(each, [name for name in names if name not in own]) for each in environments]
            if own_environment := scope.environment.own:
                index = environments.index(own_environment)
                installed[index] = _located(installed[index], own_environment)
            if target := self._targets.get(names[0]):
                versions[spelling] = Versions(target, installed[0])
            elif any(declaration.name == names[0] for declaration in scope.declarations):
                # A library's development tools may pin an earlier release of it, which says nothing of its own code.
                its_own = [declaration for declaration in declarations if declaration.name == names[0]]
                versions[spelling] = Bounds(its_own, self.notices, has_revision).versions(
                    names, installed, is_packed=is_packed, oldest=oldest
                )
            else:
                versions[spelling] = bounds.versions(names, installed, is_packed=is_packed, oldest=oldest)
        key = scope.environment, tuple(versions.values())
        if key not in self._weighed:
            rules = [rule for entry in entries if (rule := versions[entry.package].weigh(entry))]
            forced = (_past_floor(rule, versions[rule.entry.package]) for rule in rules)
            self._weighed[key] = list(forced) if self._settings.unsafe_fixes else rules
        return self._weighed[key]

    def warnings(self, scopes: Sequence[Scope]) -> list[str]:
        """About the targets, and about the declarations of scopes whose rules were asked for."""
        is_chosen = self._settings.manifest or self._settings.pack
        idle = sorted(self._targets.keys() - self._packages - (set() if is_chosen else LIBRARIES))
        found = [f"the target for {package} has no effect: no rule is about that package" for package in idle]
        known = {it.name for scope in scopes for it in scope.declarations} | self._described | self._targets.keys()
        for scope in scopes:
            for declaration in scope.declarations:
                absent = declaration.needs - known - self._installed_names(scope.environment)
                if declaration.fault:
                    found.append(f"{shown_path(declaration.path)}: its versions cannot be read: {declaration.fault}")
                elif absent and declaration.path.parent == scope.place:
                    names = ", ".join(sorted(absent)[:_NAMED]) + " and more" * (len(absent) > _NAMED)
                    found.append(
                        f"{shown_path(declaration.path)} requires {names}, which {scope.environment.interpreter} "
                        "lacks; install the dependencies or pass --python, or their renames may be missed"
                    )
        return found

    def _load(self, environment: Environment) -> tuple[list[Entry], dict[str, bool]]:
        """The entries, and for each of their packages whether only packs speak of it."""
        settings = self._settings
        if settings.manifest or settings.pack:
            manifests = list(map(load, settings.manifest))
            entries = _without_faults([*manifests, *map(self._noted, map(load_pack, settings.pack))])
        else:
            manifests = discover(self._project_manifests(), self._root, environment, self._distributions(environment))
            wanted = [name for name in self._wanted_packs() if name != C_NAMES]
            entries, faults = _merged(manifests, fallback=[self._noted(load_pack(name)) for name in wanted])
            entries = [entry for entry in entries if not _is_backported(entry, self._distributions(environment))]
            self.notices += faults
        # One that adds to a pack does not make the pack stand for its newest version.
        packed = {entry.package for entry in entries} - {manifest.package for manifest in manifests}
        if added := list(map(load, settings.extend_manifest)):
            entries = _without_faults(added, [Manifest("the other rules", "", tuple(entries))])
            manifests = [*added, *manifests]
        packs = [name for name in SYMBOL_PACKS if name in settings.pack or not (settings.manifest or settings.pack)]
        packs = packs if packs and (self._has_c or C_NAMES in self._wanted_packs()) else []
        if packs or any(manifest.symbols for manifest in manifests):
            symbols, faults = _merged(
                [*map(_symbols_of, manifests)], [_all_of(self._noted(load_symbols(it))) for it in packs]
            )
            entries += symbols
            self.notices += faults
        unpacked = {entry.package for manifest in manifests for entry in (*manifest.entries, *manifest.symbols)}
        unpacked -= packed
        packages = {package: package not in unpacked for package in sorted({entry.package for entry in entries})}
        self._packages.update(map(canonical, packages))
        self._described.update(map(canonical, unpacked))
        return entries, packages

    def _noted(self, pack: Manifest) -> Manifest:
        self._oldest.update(pack.oldest)
        return pack

    def _has_revision(self, environment: Environment, name: str, revision: str) -> bool:
        metadata = self._distributions(environment).get(name)
        return metadata is not None and is_installed_from(metadata, revision)

    def _installed(self, environment: Environment, names: Sequence[str]) -> Limit | None:
        if "python" in names:
            return installed_limit("python", environment.version)
        if "cuda" in names:
            from .._project.cuda import find_toolkit

            toolkit = find_toolkit(self._root, environment)
            return installed_limit("cuda", toolkit.version) if toolkit else None
        distributions = self._distributions(environment)
        name = next((name for name in names if name in distributions), None)
        return installed_limit(name, version_of(distributions[name])) if name else None


def _located(limit: Limit | None, environment: Environment) -> Limit | None:
    return limit and replace(limit, wording=f"{limit.wording} for {shown_path(environment.interpreter)}")


def _is_backported(entry: Entry, installed: Iterable[str]) -> bool:
    """Whether a module that left the standard library is installed as the package that its advice names."""
    if entry.package != "python" or entry.kind != "removal" or "." in entry.subject:
        return False
    return any(entry.old in name and name != entry.old and name in entry.advice for name in installed)


def _past_floor(rule: Rule, versions: Versions) -> Rule:
    """Code that the installed library breaks is mended on request, although its declared bounds lack the new name."""
    entry = rule.entry
    if not (rule.hold and rule.gone and entry.package in (*LIBRARIES, "numpy")) or entry.kind == "symbol":
        return rule
    if not (freed := replace(versions, floor=None, cap=None, guess=None).weigh(entry)) or freed.hold:
        return rule
    caveat = f"{entry.unsafe} It needs {entry.package} {entry.since}, and {rule.hold.bound}.".strip()
    return replace(freed, entry=entry._replace(unsafe=caveat))


@functools.cache
def load_pack(name: str) -> Manifest:
    if name not in all_packs():
        raise UsageError(f"there is no pack called {name}; the packs are {', '.join(all_packs())}")
    return load(os.path.join(PACKS, f"{name}.toml"))


def all_packs() -> list[str]:
    return sorted({*pack_names(), *SYMBOL_PACKS})


def pack_entries(name: str) -> tuple[Entry, ...]:
    """All of them, in Python and in C."""
    return load_pack(name).entries + (_all_of(load_symbols(name)).entries if name in SYMBOL_PACKS else ())


def _all_of(manifest: Manifest) -> Manifest:
    """A pack's part for C has the names of its .pxd files too."""
    return Manifest(manifest.path, manifest.package, manifest.entries + manifest.symbols)


def _symbols_of(manifest: Manifest) -> Manifest:
    return Manifest(manifest.path, manifest.package, manifest.symbols)


def suggestion(name: str, entries: Sequence[Entry]) -> str:
    """For the end of a message about a name that no entry has."""
    import difflib

    subjects = list(dict.fromkeys(entry.subject for entry in entries))
    # `np.float_` differs from its entry only in how the module was imported.
    close = [subject for subject in subjects if subject.endswith(f".{name.rpartition('.')[2]}")]
    close = close[:3] or difflib.get_close_matches(name, [*subjects, *all_packs()], cutoff=0.8)
    return f"; did you mean {' or '.join(close)}?" if close else ""


def _without_faults(manifests: Sequence[Manifest], fallback: Sequence[Manifest] = ()) -> list[Entry]:
    """For manifests that the user has named."""
    entries, faults = _merged(manifests, fallback)
    if faults:
        raise ManifestError("\n".join(faults))
    return entries


def _merged(manifests: Sequence[Manifest], fallback: Sequence[Manifest] = ()) -> tuple[list[Entry], list[str]]:
    """One entry for each old name, and what is wrong. `fallback` gives way quietly: a library knows better."""
    entries: dict[str, Entry] = {}
    origins = {}
    faults = [problem for manifest in manifests for problem in manifest.problems]
    for position, manifest in enumerate([*manifests, *fallback]):
        for entry in manifest.entries:
            subject = entry.label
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
