"""Lists the old names that a pytest run used, and fails on them if asked to."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from itertools import groupby
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import pytest

_OUTPUT = "erstwhile_uses"


class _Use(NamedTuple):
    subject: str
    replacement: str
    file: str
    line: int


class Report:
    def __init__(self, root: Path, *, fail: bool) -> None:
        self._root, self._fail = root, fail
        self._uses: set[_Use] = set()
        self._recent: set[_Use] = set()

    def note(self, subject: str, replacement: str, frame: FrameType, exact: bool) -> None:
        use = _Use(subject, replacement, frame.f_code.co_filename, frame.f_lineno or 0)
        self._uses.add(use)
        self._recent.add(use)

    def pytest_runtest_logstart(self) -> None:
        self._recent.clear()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        recent, self._recent = self._recent, set()
        if self._fail and report.passed and (faults := list(filter(self._is_ours, recent))):
            report.outcome, report.longrepr = "failed", "\n".join(["old names were used:", *self._lines(faults)])
        return report

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._uses.update(_Use(*use) for use in getattr(node, "workeroutput", {}).get(_OUTPUT, ()))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if (output := getattr(session.config, "workeroutput", None)) is not None:
            output[_OUTPUT] = [tuple(use) for use in self._uses]
        elif self._fail and session.exitstatus == pytest.ExitCode.OK and any(map(self._is_ours, self._uses)):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED  # A use at import belongs to no test.

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("old names")
        for line in self._lines(self._uses) or ["none were used"]:
            terminalreporter.line(line)

    def _is_ours(self, use: _Use) -> bool:
        """A dependency's uses are listed, but the project cannot mend them."""
        return not {"site-packages", "dist-packages"} & set(Path(use.file).parts)

    def _lines(self, uses: Iterable[_Use]) -> list[str]:
        lines = []
        for (subject, replacement), places in groupby(sorted(uses), key=lambda use: use[:2]):
            lines.append(f"{subject} -> {replacement}" if replacement else f"{subject} (no replacement)")
            for place in places:
                path = Path(place.file)
                shown = path.relative_to(self._root) if path.is_relative_to(self._root) else path
                lines.append(f"    {shown.as_posix()}:{place.line}")
        return lines
