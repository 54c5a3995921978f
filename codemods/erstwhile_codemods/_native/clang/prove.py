"""Settles doubtful tokens through libclang, in one process for each translation unit."""

from __future__ import annotations

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..._uses import Cleared, Obstacle, Use
from ..build import Build
from ..c.judge import Verdict
from ..c.project import Project
from ..symbols import Symbol
from .commands import Commands

WORKER = (sys.executable, "-P", os.fspath(Path(__file__).with_name("worker.py")))
PATIENCE = 120.0  # seconds for one translation unit
_MOST_WORKERS = 4  # each takes some 350 MB for C++

_Place = tuple[Path, int]
_Answer = dict[str, Any]
_Edits = Mapping[Path, Sequence[tuple[int, str, str]]]  # offsets, old words and new texts


def prove(
    build: Build, project: Project, doubts: Mapping[Path, Sequence[Verdict]], sure: _Edits
) -> dict[_Place, Verdict]:
    """The verdict on each token. `sure` are the edits of global names, which the tokens may depend on."""
    asked = {(path, each.start): each for path, found in doubts.items() for each in found}
    if not _is_installed():
        cure = "install `erstwhile[cpp]` to have it proved"
        return {place: _left(verdict, cure) for place, verdict in asked.items()}
    commands = Commands(build, project.includes)
    units = {path: None for path in doubts if commands.unit_for(path)[0] == path}
    for path, found in doubts.items():
        sources = commands.unit_for(path)
        if any(each.is_in_macro for each in found):  # a macro may mean something else wherever it is used
            units |= dict.fromkeys(sources)
        elif units.keys().isdisjoint(sources):
            units[sources[0]] = None
    requests = [_request(project, unit, commands.flags(unit), doubts, sure) for unit in units]
    answers: dict[_Place, list[_Answer]] = {place: [] for place in asked}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_WORKERS)) as pool:
        for request, replies in zip(requests, pool.map(_ask, requests), strict=True):
            for token, reply in zip(request["tokens"], replies, strict=True):
                answers[Path(token["path"]), token["start"]].append(reply)
    return {place: _settled(verdict, answers[place]) for place, verdict in asked.items()}


def _is_installed() -> bool:
    found = importlib.util.find_spec("clang")
    return any(Path(it, "native", "resource").is_dir() for it in (found and found.submodule_search_locations) or ())


def _request(
    project: Project, unit: Path, flags: list[str], doubts: Mapping[Path, Sequence[Verdict]], sure: _Edits
) -> _Answer:
    paths = sorted(project.includes.below(unit) & doubts.keys())
    tokens = [
        {
            "path": os.fspath(path),
            "start": verdict.start,
            "word": verdict.word.decode(),
            "is_in_macro": verdict.is_in_macro,
            "candidates": [_candidate(verdict, symbol) for symbol in verdict.candidates],
        }
        for path in paths
        for verdict in doubts[path]
    ]
    edited = sorted(project.includes.below(unit) & sure.keys())
    edits = [(os.fspath(path), *edit) for path in edited for edit in sure[path]]
    files = {os.fspath(path): project.file(path).code.decode() for path in (*paths, *edited)}
    return {"unit": os.fspath(unit), "flags": flags, "files": files, "tokens": tokens, "edits": edits}


def _candidate(verdict: Verdict, symbol: Symbol) -> _Answer:
    start, text = _spelling(verdict, symbol)
    return {"old": symbol.entry.subject, "new": symbol.target if text else "", "start": start, "text": text}


def _spelling(verdict: Verdict, symbol: Symbol) -> tuple[int, str]:
    """Where the new text starts, and that text. The qualifier changes only if the name has moved."""
    if not symbol.is_rewritten:
        return verdict.start, ""
    scope, _, word = symbol.target.rpartition("::")
    return (verdict.start, word) if scope == symbol.scope else (verdict.qualifier, symbol.target)


def _ask(request: _Answer) -> list[_Answer]:
    try:
        done = subprocess.run(WORKER, input=json.dumps(request).encode(), capture_output=True, timeout=PATIENCE)
        if not done.returncode:
            return list(json.loads(done.stdout))
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit code {done.returncode}"
        failure = f"libclang failed on {Path(request['unit']).name} ({cause})"
    except subprocess.TimeoutExpired:
        failure = f"libclang gave no answer for {Path(request['unit']).name} in {PATIENCE:g} seconds"
    except (OSError, ValueError) as error:
        failure = f"libclang could not be asked ({error})"
    return [{"verdict": "unknown", "reason": failure}] * len(request["tokens"])


def _settled(verdict: Verdict, answers: Sequence[_Answer]) -> Verdict:
    """All the translation units that compile a token must agree."""
    given = [each for each in answers if each["verdict"] != "unseen"]
    assert isinstance(verdict.outcome, Use)
    ties = verdict.outcome.ties.union(*(each.get("ties", ()) for each in given))
    unknown = next((each for each in given if each["verdict"] == "unknown"), None if given else answers[0])
    meanings = {(each["verdict"], each.get("candidate")) for each in given}
    if unknown or len(meanings) > 1:
        verdict = _left(verdict, unknown["reason"] if unknown else "it means different things in different places")
    elif given[0]["verdict"] == "other":
        return replace(verdict, outcome=Cleared("libclang proves that it is something else"), candidates=())
    else:
        symbol = verdict.candidates[given[0]["candidate"]]
        start, text = _spelling(verdict, symbol)
        use = replace(symbol.use(start, verdict.start + len(verdict.word), text), start=verdict.start)
        verdict = replace(verdict, outcome=use, candidates=())
    assert isinstance(verdict.outcome, Use)
    return replace(verdict, outcome=replace(verdict.outcome, ties=ties, anchors=ties, crosses_files=bool(ties)))


def _left(verdict: Verdict, cause: str) -> Verdict:
    use = verdict.outcome
    assert isinstance(use, Use) and use.obstacle
    return replace(
        verdict, outcome=replace(use, obstacle=Obstacle(use.obstacle.code, f"{use.obstacle.reason}; {cause}"))
    )
