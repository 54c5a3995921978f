"""Keeps all that is made from a manifest in step with it: declarations, the compiled manifest, a vendored copy."""

from __future__ import annotations

from pathlib import Path

from .generating.plan import Files, Generated, compile_manifest, compiled_path, declare, has_declarations
from .library import Package
from .vendoring import copy_of_shims, is_vendored


def refreshed(package: Package, files: Files, *, begin: bool = False) -> Generated:
    """What the package has of these is brought up to date. With `begin`, it also gets the first two."""
    declared = declare(package, files) if begin or has_declarations(package, files) else Generated({})
    changes: dict[Path, bytes | None] = dict(declared.files)
    if is_vendored(package, files):
        changes |= copy_of_shims(package, files)
    if begin or is_vendored(package, files) or compiled_path(package) in files:
        changes |= compile_manifest(package, files)
    return Generated(changes, declared.undeclared)
