"""conda's environment.yml."""

from __future__ import annotations

import re
from pathlib import Path

from ..._source.encoding import decode_text
from .declaration import Declaration, lines_in
from .pip import requirement_lines

# [channel::]name, then a version and perhaps a build, parted by `=` or a space, or a version in brackets.
_SPEC = re.compile(r"(?:.*::)?([\w.-]+)\s*(?:\[.*?version\s*=\s*['\"]?)?((?:[,|\s]*[<>=!~]*\s*[\d*][\w.*+!]*)?)(.*)")
_MORE = re.compile(r"(?:\s*[,|]\s*[<>=!~]*\s*[\d*][\w.*+!]*)*")
_ON_PYPI = {"pytorch": "torch", "pytorch-cpu": "torch", "pytorch-gpu": "torch", "matplotlib-base": "matplotlib"}


def read_environment(path: Path, data: bytes) -> Declaration:
    import yaml

    try:
        document = yaml.load(decode_text(data).encode(errors="replace"), yaml.BaseLoader)  # so that 3.10 stays text
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<byte string>", ', "at ").split()[:24])) from None
    items = document.get("dependencies") or [] if isinstance(document, dict) else []
    if not isinstance(items, list):
        raise ValueError("`dependencies` must be a list")
    groups: list[list[str]] = []
    for item in items:
        if isinstance(item, dict):
            lines = requirement_lines(lines_in(item.get("pip") or []), path.parent, set())
            groups.append([line for line, _ in lines])
        elif spec := _SPEC.match(lines_in([item])[0]):
            name = _ON_PYPI.get(spec[1].lower(), spec[1])
            version = spec[2] + more[0] if spec[2] and (more := _MORE.match(spec[3])) else spec[3].strip("]")
            groups += ([f"{name} {','.join(map(_clause, text.split(',')))}"] for text in version.split("|"))
    return Declaration(path, optional=groups)


def _clause(text: str) -> str:
    """To conda, `=1.24` and `1.24*` are any release of 1.24."""
    text = text.replace(" ", "")
    version = text.lstrip("<>=!~")
    operator, number = text.removesuffix(version), version.rstrip(".*")
    if not number:
        return ""
    is_series = operator == "=" or (operator in ("", "==") and number != version)
    if is_series and number.replace(".", "").isdigit():
        return f"=={number}.*"
    return f"{operator if operator.strip('=') else '=='}{number}"
