"""The pytest plugin. Until an option or the fixture asks for more, it only declares them."""

from __future__ import annotations

import argparse
import contextlib
import os
import warnings
from collections.abc import Callable, Iterator

import pytest

from ._notice import RECORD_VARIABLE, listeners

_STARTED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("erstwhile", "old names")
    group.addoption("--erstwhile-report", action="store_true", help="list the old names that the tests used")
    group.addoption("--erstwhile-fail", action="store_true", help="list them, and fail where the project used one")
    group.addoption("--erstwhile-record", metavar="FILE", help="record their places for `erstwhile migrate --evidence`")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """The earliest hook that has the options: a conftest.py may use old names too."""
    _start(early_config, early_config.known_args_namespace)


def pytest_configure(config: pytest.Config) -> None:
    """Loaded through a conftest.py's `pytest_plugins`, the plugin has missed the earlier hook."""
    if _STARTED not in config.stash:
        _start(config, config.option)


def _start(config: pytest.Config, options: argparse.Namespace) -> None:
    config.stash[_STARTED] = True
    if options.erstwhile_record:
        _record(config, options.erstwhile_record)
    if options.erstwhile_report or options.erstwhile_fail:
        from ._pytest_report import Report

        report = Report(config.rootpath, fail=options.erstwhile_fail)
        config.pluginmanager.register(report, "erstwhile-report")
        listeners.append(report.note)
        config.add_cleanup(lambda: listeners.remove(report.note))


def _record(config: pytest.Config, file: str) -> None:
    from ._recorder import begin_recording, is_recording_to, join_recording, project_root
    from ._run.receivers import watch

    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    settings = os.environ.get(RECORD_VARIABLE, "")
    if not is_recording_to(settings, file):  # An xdist worker has joined its controller's recording as it started.
        try:
            settings = begin_recording(file, project_root(str(config.invocation_params.dir)))
        except ValueError as error:
            raise pytest.UsageError(f"--erstwhile-record: {error}") from None
        patch.setenv(RECORD_VARIABLE, settings)
    if recorder := join_recording(settings, listeners):
        config.add_cleanup(lambda: listeners.remove(recorder))  # type: ignore[arg-type]
    watch(settings, patch.setattr)


@pytest.fixture
def warns_old_name() -> Callable[[str], contextlib.AbstractContextManager[None]]:
    """`with warns_old_name("shapes.calc_area"):` fails unless the block warns of that old name.

    The use is on purpose, so it is not listed, failed or recorded.
    """
    return _warns_old_name


@contextlib.contextmanager
def _warns_old_name(subject: str) -> Iterator[None]:
    __tracebackhide__ = True
    others = list(listeners)

    def pass_on_the_rest(used: str, *details: object) -> None:
        for listener in others if used != subject else ():
            listener(used, *details)  # type: ignore[arg-type]

    listeners[:] = [pass_on_the_rest]
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield
    finally:
        listeners[:] = others
    rest = [warning for warning in caught if not _is_about(warning, subject)]
    for warning in rest:
        warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)
    if len(rest) == len(caught):
        pytest.fail(f"{subject} did not warn; the warnings were: {[str(warning.message) for warning in rest]}")


def _is_about(warning: warnings.WarningMessage, subject: str) -> bool:
    return str(warning.message).startswith(f"{subject} ")
