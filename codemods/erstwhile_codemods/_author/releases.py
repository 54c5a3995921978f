"""Opens a release for reading: a folder, a module, a wheel, an sdist, a requirement or a git ref."""

from __future__ import annotations

import contextlib
import dataclasses
import io
import re
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from .._errors import UsageError
from .download import download_wheel, is_requirement
from .library import Library, read_library
from .metadata import as_version

_READ = re.compile(r".*\.(py|pyi|toml|cfg)|(.*/)?(METADATA|RECORD|PKG-INFO|VERSION(\.txt)?)")
_ONLY_NAMED = (".so", ".pyd", ".pyx")  # that the module exists is all that can be learnt
_VERSION_IN_NAME = re.compile(r"(?:^|[-_/v])(\d+(?:\.\d+)+(?:(?:a|b|rc)\d+)?)$")


@contextlib.contextmanager
def open_release(name: str, repository: Path) -> Iterator[Library]:
    """`name` is a path if one exists, else a requirement, else a git ref in the folder `repository`."""
    path = Path(name)
    if name and (path.is_dir() or (path.is_file() and path.suffix == ".py")):
        yield _with_version(read_library(_unwrapped(path)), path.resolve().name)
        return
    with tempfile.TemporaryDirectory(prefix="erstwhile-") as scratch:
        _write(_files(name, repository), Path(scratch))
        try:
            library = read_library(_unwrapped(Path(scratch)))
        except UsageError as error:
            raise UsageError(f"{name}: {str(error).replace(scratch, 'it')}") from None
        yield _with_version(library, name)


def installed_parts(name: str) -> tuple[str, ...]:
    """Where a file of a wheel lands in site-packages."""
    parts = PurePosixPath(name.replace("\\", "/")).parts
    return parts[2:] if parts[0].endswith(".data") and parts[1:2] in (("purelib",), ("platlib",)) else parts


def _with_version(library: Library, name: str) -> Library:
    """A tag or a folder often has the only version there is."""
    found = _VERSION_IN_NAME.search(name)
    return dataclasses.replace(library, version=library.version or (as_version(found[1]) if found else ""))


def _unwrapped(folder: Path) -> Path:
    """An sdist holds everything in one folder, NAME-VERSION."""
    inside = list(folder.iterdir()) if folder.is_dir() else []
    return inside[0] if len(inside) == 1 and inside[0].is_dir() and "-" in inside[0].name else folder


def _write(files: Iterable[tuple[str, bytes]], folder: Path) -> None:
    for name, data in files:
        parts = installed_parts(name)
        file = folder.joinpath(*parts)
        if ".." not in parts and file.is_relative_to(folder):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)


def _files(name: str, repository: Path) -> Iterator[tuple[str, bytes]]:
    if Path(name).is_file():
        yield from _archived(Path(name))
    elif is_requirement(name):
        with tempfile.TemporaryDirectory(prefix="erstwhile-") as downloads:
            yield from _archived(download_wheel(name, Path(downloads)))
    else:
        yield from _committed(name, repository)


def _archived(path: Path) -> Iterator[tuple[str, bytes]]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as wheel:
                for name in filter(_wanted, wheel.namelist()):
                    yield name, b"" if name.endswith(_ONLY_NAMED) else wheel.read(name)
            return
        with tarfile.open(path) as sdist:
            for member in sdist:
                if member.isfile() and _wanted(member.name) and (file := sdist.extractfile(member)):
                    yield member.name, file.read()
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, RuntimeError):
        raise UsageError(f"{path} cannot be read as a wheel or an sdist") from None


def _committed(ref: str, repository: Path) -> Iterator[tuple[str, bytes]]:
    """Reads the objects themselves: a checkout would run the repository's hooks and filters."""
    listing = _git(["ls-tree", "-r", "-z", "--end-of-options", ref], repository, ref)
    files = {}
    for line in filter(None, listing.split(b"\0")):
        details, _, path = line.partition(b"\t")
        mode, _, digest = details.split()
        if mode.startswith(b"100") and _wanted(name := path.decode(errors="surrogateescape")):
            files[name] = digest
    objects = io.BytesIO(_git(["cat-file", "--batch"], repository, ref, b"".join(d + b"\n" for d in files.values())))
    for name in files:
        header = objects.readline().split()
        if header[-1] == b"missing":
            raise UsageError(f"{ref}: this clone lacks the content of {name}")
        yield name, objects.read(int(header[-1]) + 1)[:-1]


def _git(arguments: list[str], repository: Path, ref: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=repository, input=given, capture_output=True)
    except FileNotFoundError:
        raise UsageError(f"{ref} is no file or folder, and git, which reads refs, is not installed") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise UsageError(f"{ref} is no file, folder or git ref (git: {cause})")
    return done.stdout


def _wanted(name: str) -> bool:
    return bool(_READ.fullmatch(name)) or name.endswith(_ONLY_NAMED)
