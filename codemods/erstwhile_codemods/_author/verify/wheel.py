"""Builds a project's wheel, and checks that its manifests are in it."""

from __future__ import annotations

import os
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import build

from erstwhile import _manifest

from ..._errors import UsageError
from ..._text import shown_path
from ..library import Package
from ..metadata import as_version, read_headers
from ..releases import installed_parts
from .faults import Fault

_LINES_SHOWN = 15


@dataclass(frozen=True, slots=True)
class Wheel:
    name: str
    version: str
    manifests: Mapping[str, bytes]  # by their paths in site-packages


def read_wheel(path: Path) -> Wheel:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            metadata = next(name for name in names if name.count("/") == 1 and name.endswith(".dist-info/METADATA"))
            _, version = read_headers(archive.read(metadata).decode(errors="replace"))
            found = (name for name in names if name.rpartition("/")[2] == _manifest.FILE_NAME)
            manifests = {"/".join(installed_parts(name)): archive.read(name) for name in found}
    except (zipfile.BadZipFile, StopIteration):
        raise UsageError(f"{shown_path(path)} is not a wheel") from None
    except OSError as error:
        raise UsageError(f"{shown_path(path)} cannot be read: {error.strerror}") from None
    return Wheel(path.name, as_version(version), manifests)


def build_wheel(root: Path, scratch: Path) -> Wheel:
    """By way of an sdist, as a release is built: a file that the sdist lacks is missing from the wheel too."""
    flags = ["--no-isolation"] if _has_build_requirements(root) else []
    command = [sys.executable, "-P", "-m", "build", *flags, "--outdir", os.fspath(scratch), os.fspath(root)]
    environment = {**os.environ, "NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if done.returncode:
        lines = done.stdout.decode(errors="replace").strip().splitlines()[-_LINES_SHOWN:]
        raise UsageError("\n".join([*lines, "the wheel cannot be built; build it yourself and pass --wheel FILE"]))
    return read_wheel(next(scratch.glob("*.whl")))


def check_wheel(wheel: Wheel, package: Package, manifest: _manifest.Manifest) -> Iterator[Fault]:
    folders = package.name.split(".")[: None if package.path.is_dir() else -1]
    name = "/".join([*folders, _manifest.FILE_NAME])
    if name not in wheel.manifests:
        message = f"{wheel.name} does not hold {name}; tell the build backend to ship it as package data"
        yield Fault(package.manifest, 1, message)
    elif _manifest.parse(wheel.manifests[name], name).entries != manifest.entries:
        yield Fault(package.manifest, 1, f"{wheel.name} holds a {name} with other entries; build it again")


def _has_build_requirements(root: Path) -> bool:
    """If so the build needs no network."""

    def quietly(cmd: Sequence[str], cwd: str | None = None, extra_environ: Mapping[str, str] | None = None) -> None:
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **(extra_environ or {})}
        subprocess.run(cmd, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)

    try:
        builder = build.ProjectBuilder(root, runner=quietly)
        return not builder.check_dependencies("sdist") and not builder.check_dependencies("wheel")
    except (build.BuildException, build.BuildBackendException):
        return False
