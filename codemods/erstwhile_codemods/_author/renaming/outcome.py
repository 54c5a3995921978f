"""Reads the library as the changes would leave it, and says what would be wrong with it."""

from __future__ import annotations

import ast
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ... import _dotted as dotted
from ..._findings import Code, Finding, Plan
from ..._source.edits import Change
from ..._text import shown_path
from ..api import Api
from ..library import Package
from ..presence import constructor_of, presence_of, signature_of
from ..syntax import is_filler, statements_of
from .drafts import drafted
from .jobs import is_own_code
from .subject import Subject


def blocking(api: Api, package: Package, plan: Plan) -> Iterator[Finding]:
    """Clashes, stand-ins that the new calls would pass by, and what would stay in code that runs before `install`."""
    for finding in (each for each in plan.findings if not each.planned):
        if finding.code is Code.CLASH:
            yield finding
        elif finding.is_stand_in and is_own_code(finding.path, package):
            yield replace(finding, reason=f"{finding.reason}, and no shim reaches it: give it the new name too")
        elif _is_early(api, package, finding):
            reason = f"{finding.reason}, and this runs on import, maybe before the old name has its alias"
            yield replace(finding, reason=reason)


def _is_early(api: Api, package: Package, finding: Finding) -> bool:
    """Other doubts are too often about something else to stop a rename."""
    module = api.module(module_name(package, finding.path)) if is_own_code(finding.path, package) else None
    for statement in statements_of(module.node) if module and module.node else ():
        if statement.lineno <= finding.place.line <= (statement.end_lineno or 0):
            is_simple = not hasattr(statement, "body") and not is_filler(statement)
            if isinstance(statement, ast.Import | ast.ImportFrom) or (
                is_simple and finding.code is Code.UNKNOWN_RECEIVER
            ):
                return True
    return False


def module_name(package: Package, file: Path) -> str:
    """Empty for a file that is no module of the package."""
    if not file.is_relative_to(package.path) or file.suffix not in (".py", ".pyi"):
        return ""
    return ".".join(file.relative_to(package.source_root).with_suffix("").parts).removesuffix(".__init__")


def failures(api: Api, package: Package, plan: Plan) -> Iterator[str]:
    """Files that need edits and cannot take them. An example that does not parse breaks nothing."""
    withdrawn = {each.path for each in plan.findings if each.code is Code.OLD_NAME and not each.planned}
    for problem in plan.problems:
        api.module(module_name(package, problem.path))
        if problem.path in withdrawn or problem.path in api.unreadable:
            yield f"{shown_path(problem.path)}:{problem.line}: {problem.cause}"


def shortfalls(before: Api, package: Package, subject: Subject, changes: Mapping[Path, Change]) -> list[str]:
    """The definition must have changed, and each package that offered the old name must offer the new."""
    if subject.kinds == ("module",):
        return []
    with tempfile.TemporaryDirectory(prefix="erstwhile-") as scratch:
        copy = _copied(package, changes, Path(scratch))
        after = Api([copy if each == package else each for each in before.packages])
        if subject.kinds == ("parameter",):
            taker = after.find(subject.of)
            names = [each.name for each in signature_of(after, constructor_of(after, taker) or taker)] if taker else []
            return [] if subject.new in names else [f"the signature of `{subject.of}` cannot be rewritten"]
        old, new = dotted.last(subject.old), dotted.last(subject.new)
        scopes = [subject.of or dotted.parent(subject.old)]
        if not subject.of:
            packages = filter(before.is_package, before.module_names())
            scopes += [name for name in packages if before.find(f"{name}.{old}") is subject.found]
            scopes += [subject.found.module] if subject.found.name == old and before.owns(subject.found.path) else []
        lacking = [scope for scope in dict.fromkeys(scopes) if not after.find(f"{scope}.{new}")]
        lacking += [scope for scope in scopes[:1] if subject.of and presence_of(after, f"{scope}.{old}").present]
        return [f"`{scope}.{old}` cannot be made `{new}` wherever it is bound" for scope in dict.fromkeys(lacking)]


def _copied(package: Package, changes: Mapping[Path, Change], folder: Path) -> Package:
    for file in package.path.rglob("*.py*") if package.path.is_dir() else [package.path]:
        if module_name(package, file) and file.is_file():
            target = folder / file.relative_to(package.source_root)
            target.parent.mkdir(parents=True, exist_ok=True)
            if file in changes:
                target.write_bytes(drafted(file, changes))
            else:
                shutil.copyfile(file, target)
    return replace(package, path=folder / package.path.relative_to(package.source_root))
