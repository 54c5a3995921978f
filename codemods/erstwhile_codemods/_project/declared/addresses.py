"""Requirements that name an archive or a revision of a repository, in place of a version."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

_ARCHIVE = re.compile(
    r"(?:^|/)([\w.-]+?)-(\d[\w.!]*?)(?:(?:\+|%2B)[\w.]+?)?(?:-[^/\s]+\.whl|\.tar\.\w+|\.tgz|\.zip)$", re.IGNORECASE
)
_USER = re.compile(r"^(?:[\w+]+://)?[^/]*?@")
_REPOSITORY = re.compile(r"(?:git|hg|svn|bzr)[+:@]")
# What a forge makes of any revision. GitLab ends it with a file name.
_SNAPSHOT = re.compile(
    r"/([^/]+)/(?:-/archive/([^/]+)/.*|(?:archive|tarball|zipball|get|zip|tar\.gz)/(?:refs/\w+/)?(.+?))"
    r"(?:\.tar\.\w+|\.zip)?$"
)
_RELEASE = re.compile(
    r"(?:(?:refs/)?tags/)?(?:(?:releases?|rel|stable|maintenance|version)[-_/]?)?"
    r"(?:v(?=\d)|(?=\d+[._][\dx]))(\d+(?:[._]\d+)*)(?:\.x|([.-]?(?:a|b|rc|dev|post)\d*))?",
    re.IGNORECASE,
)
_NEWEST = ("", "main", "master", "trunk", "default", "dev", "develop", "HEAD")


class Origin(NamedTuple):
    name: str = ""  # as far as the address tells it
    bound: str = ""  # as pip spells it
    revision: str = ""  # one that shows no version, such as a commit


def origin_of(address: str, package: str = "") -> Origin:
    """A folder says nothing, and neither does a repository's main branch."""
    path = re.split(r"[#?]", address)[0].replace("\\", "/")
    egg = re.search(r"[#&]egg=([\w.-]+?)(?:(?:-|==)\d|[^\w.-]|$)", address)
    if _REPOSITORY.match(path):
        repository, _, revision = _USER.sub("", path).partition("@")
        name = repository.rstrip("/").rpartition("/")[2].removesuffix(".git")
    elif "://" in path and not path.endswith(".whl") and (snapshot := _SNAPSHOT.search(path)):
        name, revision = snapshot[1], snapshot[2] or snapshot[3]
    elif archive := _ARCHIVE.search(path):
        return Origin(archive[1], f"=={archive[2]}")
    else:
        name, revision = "", path.rpartition("/")[2] if path.startswith("http") else ""
    name = egg[1] if egg else name
    unprefixed = re.sub(rf"(?i)^(?:{re.escape(name)}|{re.escape(package)})[-_/@]", "", revision)
    if release := _RELEASE.fullmatch(unprefixed):
        return Origin(name, f"=={release[1].replace('_', '.')}{release[2] or '.*'}")
    return Origin(name, revision="" if revision in _NEWEST else revision)


def address_in(table: dict[str, Any]) -> str:
    """As pip spells a source that Poetry, uv, pixi or Pipenv gives as a table. Empty if there is none."""
    if "git" in table:
        revision = next(filter(None, map(table.get, ("tag", "rev", "ref", "branch"))), None)
        address = f"git+{str(table['git']).removeprefix('git+')}" + (f"@{revision}" if revision else "")
    else:
        address = str(table.get("url") or table.get("file") or table.get("path") or "")
    return address.replace(" ", "%20")
