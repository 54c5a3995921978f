"""Downloads a published wheel with pip, which knows the user's indexes, proxies and credentials."""

from __future__ import annotations

import contextlib
import importlib.util
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from .._errors import UsageError

_WHEEL = re.compile(r"[\w.!+%-]+\.whl\b")


def is_requirement(text: str) -> bool:
    """A bare name is none: it may be a misspelt path or ref."""
    return bool(re.match(r"[A-Za-z0-9][\w.-]*\s*(\[[^]]*\]\s*)?(?:[<>=]|[~!]=)", text))


def download_wheel(text: str, folder: Path) -> Path:
    """The newest wheel that fits, for whichever Python and platform. Never an sdist, whose build pip would run."""
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise UsageError(f"{text} is no file, and no requirement such as pillow==9.5.0") from None
    log = folder / "pip.log"
    complaint = _download(f"{requirement.name}{requirement.specifier}", folder / "own", "--log", str(log))
    # pip takes only what this interpreter could install, but logs each wheel that it passes over.
    offered = dict(_wheels(log.read_text("utf-8", "replace") if log.exists() else "", requirement.name))
    newest = max(requirement.specifier.filter(offered), default=None)
    found = next(folder.glob("own/*.whl"), None)
    if newest and not (found and parse_wheel_filename(found.name)[1] >= newest):
        tag = offered[newest]
        target = ["--implementation", tag.interpreter[:2], "--python-version", tag.interpreter[2:]]
        target += ["--abi", tag.abi, "--platform", tag.platform]
        complaint = _download(f"{requirement.name}=={newest}", folder / "other", *target)
        found = next(folder.glob("other/*.whl"), None)
    if not found:
        raise UsageError(f"found no wheel of {text}; an sdist can be given as a file (pip: {complaint})")
    return found


def _wheels(log: str, name: str) -> Iterator[tuple[Version, Tag]]:
    for file in sorted(set(_WHEEL.findall(log)), key=lambda file: ("-cp3" in file, "linux" in file, file)):
        with contextlib.suppress(InvalidWheelFilename):
            distribution, version, _, tags = parse_wheel_filename(unquote(file))
            if distribution == canonicalize_name(name):
                yield version, max(tags, key=str)


def _download(requirement: str, folder: Path, *flags: str) -> str:
    """Gives pip's last complaints."""
    pip = [sys.executable, "-P", "-m", "pip"] if importlib.util.find_spec("pip") else [shutil.which("pip") or ""]
    if not pip[0]:
        raise UsageError(f"{requirement} needs pip, which is not installed; or give the wheel as a file")
    options = ["--no-deps", "--only-binary", ":all:", "--ignore-requires-python", "--disable-pip-version-check"]
    command = [*pip, "download", "--quiet", "--no-input", *options, "--dest", str(folder), *flags, requirement]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    lines = done.stderr.strip().splitlines()
    retries = [line for line in lines if "Retrying" in line]
    return " ".join(line.removeprefix("ERROR: ") for line in [*retries[-1:], *lines[-1:]])
