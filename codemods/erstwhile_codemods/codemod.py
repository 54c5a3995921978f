"""`erstwhile migrate` as a LibCST codemod.

python -m libcst.tool codemod -x erstwhile_codemods.codemod.MigrateCommand --no-format PATH
"""

from __future__ import annotations

import argparse
import builtins
import contextlib
import multiprocessing
import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import libcst
from libcst.codemod import CodemodCommand, CodemodContext, SkipFile

from ._cli.flags import add_rule_flags, read_flags
from ._engine.plan import plan
from ._errors import FileError
from ._findings import Code, Plan
from ._job import Job
from ._project.root import find_root
from ._report.report import message
from ._report.summary import held_line
from ._setup import Setup, set_up
from ._text import printable

__all__ = ["MigrateCommand"]


class MigrateCommand(CodemodCommand):
    """Rewrites the safe uses of old names in one file, with its project as context, and warns of the rest.

    LibCST writes each file by itself, so edits that need an edit in another file are reported and not made.
    """

    DESCRIPTION = "Rewrites uses of renamed APIs, from Erstwhile's packs and the manifests of installed libraries."

    @staticmethod
    def add_args(arg_parser: argparse.ArgumentParser) -> None:
        add_rule_flags(arg_parser)
        # LibCST makes a new command for each file. In one process they can share the set-up, and no file is
        # being written while another is planned.
        arg_parser.set_defaults(jobs=1, _setups={})

    def __init__(
        self,
        context: CodemodContext,
        *,
        python: str | None = None,
        pack: Sequence[str] | None = None,
        manifest: Sequence[str] | None = None,
        target: Sequence[str] | None = None,
        extend_manifest: Sequence[str] | None = None,
        unsafe_fixes: bool | None = None,
        evidence: str | None = None,
        _setups: dict[Path, Setup] | None = None,
    ) -> None:
        super().__init__(context)
        lists = {"pack": pack, "manifest": manifest, "extend_manifest": extend_manifest, "target": target}
        self._flags = read_flags({"python": python, "unsafe_fixes": unsafe_fixes, "evidence": evidence, **lists})
        self._setups = {} if _setups is None else _setups

    def transform_module_impl(self, tree: libcst.Module) -> libcst.Module:
        path = Path(os.path.realpath(self.context.filename or "__stdin__.py"))
        job = self._project_job(path)
        source = _source(tree, path)
        planned = _plan_one(job, path, source)
        self._warn_of(planned)
        if planned.problems:
            problem = planned.problems[0]
            raise FileError(printable(f"{problem.path}:{problem.line}:{problem.column}: {problem.cause}"))
        changes = [change for batch in planned.batches for change in batch]
        if not changes:
            return Module.holding(source, tree)
        rewritten = changes[0].applied_to(source)
        config = libcst.PartialParserConfig(encoding=tree.encoding)
        return Module.holding(rewritten, libcst.parse_module(rewritten.decode(tree.encoding), config))

    def _project_job(self, path: Path) -> Job:
        # LibCST follows links, but a link must not lead a write out of the project that it is in.
        root = find_root(Path(os.path.realpath(os.path.dirname(self.context.filename or ""))))
        if root not in self._setups:
            self._setups[root] = set_up([root], self._flags, writing=True)
            for notice in (*self._setups[root].notices, *self._setups[root].divided()[1]):
                self.warn(printable(notice))
        job = self._setups[root].job
        if path.suffix in (".py", ".pyi") and path.exists() and path not in job.files:
            raise SkipFile("It is excluded, ignored by git, or a link that leads out of the project.")
        return next((part for part in self._setups[root].divided()[0] if path in part.files), job)

    def _warn_of(self, planned: Plan) -> None:
        for finding in planned.findings:
            if not finding.planned:
                step = finding.code.next_step
                if finding.code is Code.NEEDS_OTHER_EDIT:
                    step = "`erstwhile migrate` makes edits in several files together."
                place = f"{finding.place.line}:{finding.place.column}"
                self.warn(printable(f"{place}: {finding.code.number} {message(finding).rstrip('.')}. {step}"))
        for notice in [*planned.notices, *([held_line(planned.held)] if planned.held else [])]:
            self.warn(printable(notice))


class Module(libcst.Module):  # LibCST's visitors go by the name of the class
    """A tree that gives back the very bytes that it came from. LibCST's own round trip loses some spaces."""

    _source: builtins.bytes | None = None  # a changed copy of the tree goes without

    @classmethod
    def holding(cls, source: builtins.bytes, tree: libcst.Module) -> Module:
        parts: dict[str, Any] = {field.name: getattr(tree, field.name) for field in fields(tree)}
        module = cls(**parts)
        object.__setattr__(module, "_source", source)
        return module

    @property
    def code(self) -> str:
        return super().code if self._source is None else self._source.decode(self.encoding)

    @property
    def bytes(self) -> builtins.bytes:
        return super().bytes if self._source is None else self._source


def _source(tree: libcst.Module, path: Path) -> bytes:
    """The file's own bytes, unless the tree has come from elsewhere or another codemod has changed it."""
    rendered = tree.bytes
    with contextlib.suppress(OSError, ValueError, SyntaxError, libcst.ParserSyntaxError):
        saved = path.read_bytes()
        if saved != rendered and libcst.parse_module(saved).bytes == rendered:
            return saved
    return rendered


def _plan_one(project: Job, path: Path, source: bytes) -> Plan:
    """With `--jobs`, other workers write meanwhile, and not atomically: plan until the project has stood still."""
    files = sorted({*project.context(), path}) if path not in project.files else project.context()
    job = replace(project, files=(path,), context=lambda: files, sources={path: source})
    if multiprocessing.parent_process() is None:
        return plan(job)
    while True:
        before = _stamps(files)
        planned = plan(job)
        if not planned.findings or _stamps(files) == before:
            return planned


def _stamps(files: Sequence[Path]) -> list[tuple[int, int]]:
    return [(status.st_mtime_ns, status.st_size) for status in map(os.stat, filter(os.path.exists, files))]
