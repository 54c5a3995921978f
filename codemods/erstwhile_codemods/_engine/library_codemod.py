"""Runs a library's own LibCST codemods, for `migrate --codemod`. This is the one place where their code is run."""

from __future__ import annotations

import argparse
import contextlib
import difflib
import importlib
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import libcst
from libcst.codemod import Codemod, CodemodContext, SkipFile
from libcst.helpers import calculate_module_and_package
from libcst.metadata import FullRepoManager

from .._errors import FileError, UsageError
from .._findings import Plan
from .._job import Job
from .._source.document import Document
from .._source.edits import Change, Patch, UnitKind, digest_of
from .._source.encoding import Decoded
from .._text import counted, shown_path
from .finish import problem_of


def plan_codemods(job: Job, names: Sequence[str], advance: Callable[[int], object]) -> Plan:
    """Each file goes through the codemods in order, and is written by itself."""
    batches, problems, notices, others = [], [], list[str](), 0
    # What a codemod prints must not end up in a patch.
    with _importing_from([Path.cwd(), *job.environment.import_paths]), contextlib.redirect_stdout(sys.stderr):
        commands = [_Command(name, job) for name in names]
        for path in job.files:
            try:
                if (document := Document.read(path)).kind is not UnitKind.MODULE:
                    others += document.kind is UnitKind.NOTEBOOK
                elif change := _change(document, commands, notices):
                    batches.append((change,))
            except FileError as error:
                problems.append(problem_of(path, error))
            advance(1)
    notices += [f"--codemod reads only modules, and passed over {counted(others, 'notebook')}"] if others else []
    return Plan(batches=tuple(batches), problems=tuple(problems), notices=tuple(notices))


class _Command:
    """`MODULE.CLASS`, and the arguments that follow it."""

    def __init__(self, text: str, job: Job) -> None:
        try:
            self.name, *arguments = shlex.split(text)
            module, _, word = self.name.rpartition(".")
            if not module:
                raise ValueError("expected MODULE.CLASS")
            self._class = getattr(importlib.import_module(module), word)
            if not (isinstance(self._class, type) and issubclass(self._class, Codemod)):
                raise TypeError("it is not a subclass of libcst.codemod.Codemod")
            parser = argparse.ArgumentParser(prog=f"--codemod '{self.name}'", add_help=False)
            getattr(self._class, "add_args", id)(parser)
            self._options = vars(parser.parse_args(arguments))
            providers = self._class(CodemodContext(), **self._options).get_inherited_dependencies()
            self._manager = FullRepoManager(job.root, list(map(str, job.files)), providers)
        except SystemExit:  # argparse has said what is wrong
            raise UsageError(f"--codemod {text}: put its arguments after its name, in one pair of quotes") from None
        except Exception as error:
            raise UsageError(f"--codemod {text}: {type(error).__name__}: {error}") from None

    def apply(self, tree: libcst.Module, path: Path, notices: list[str]) -> libcst.Module:
        top = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
        place = calculate_module_and_package(top, path)
        context = CodemodContext(
            filename=str(path),
            full_module_name=place.name,
            full_package_name=place.package,
            metadata_manager=self._manager,
        )
        try:
            return self._class(context, **self._options).transform_module(tree)  # type: ignore[no-any-return]
        except SkipFile:
            return tree
        except (Exception, SystemExit) as error:
            raise FileError(f"is left as it is, since {self.name} failed: {type(error).__name__}: {error}") from None
        finally:
            notices += [f"{shown_path(path)}: {warning}" for warning in context.warnings]


def _change(document: Document, commands: Sequence[_Command], notices: list[str]) -> Change | None:
    decoded = Decoded(document.data, python=True)
    try:
        tree = libcst.parse_module(decoded.text.decode())
        before = tree.code
        for command in commands:
            tree = command.apply(tree, document.path, notices)
        after = tree.code
    except libcst.ParserSyntaxError as error:
        raise FileError("has a syntax error, or syntax that LibCST does not know", error.editor_line) from None
    except RecursionError:
        raise FileError("is nested too deeply for LibCST") from None
    if after == before:
        return None
    patches = [decoded.lift(patch) for patch in _line_patches(decoded.text, before.encode(), after.encode())]
    if None in patches:
        raise FileError("is left as it is, since its encoding cannot hold the new text")
    change = Change(document.path, digest_of(document.data), tuple(filter(None, patches)))
    document.verified(change)
    return change


def _line_patches(text: bytes, before: bytes, after: bytes) -> Iterator[Patch]:
    """`before` is `text` after LibCST's round trip, which loses some spaces. Lines that stay keep their own."""
    saved, old, new = (each.splitlines(keepends=True) for each in (text, before, after))
    starts = [0, *accumulate(map(len, saved))]
    matcher = difflib.SequenceMatcher(None, old if len(old) == len(saved) else saved, new)
    for step, first, last, new_first, new_last in matcher.get_opcodes():
        if step != "equal":
            yield Patch(starts[first], starts[last], b"".join(new[new_first:new_last]))


@contextlib.contextmanager
def _importing_from(folders: Sequence[Path]) -> Iterator[None]:
    """A codemod comes with the project's copy of its library, which Erstwhile's own environment may lack."""
    own = sys.path[:]
    sys.path[:0] = map(str, folders)
    try:
        yield
    finally:
        sys.path[:] = own
