"""Starts `erstwhile run` in an interpreter, then steps aside for the environment's own `sitecustomize`.

Child processes inherit this file through PYTHONPATH, whatever their version: Python 2 must be able to read it.
"""

import os
import sys

# Not `erstwhile`: the environment may have that installed, in another version.
PACKAGE = "_erstwhile_run"


def _start(folder):  # type: (str) -> None
    import importlib.util

    before = set(sys.modules)
    spec = importlib.util.spec_from_file_location(PACKAGE, os.path.join(folder, "__init__.py"))
    if spec and spec.loader:
        sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
        if sys.version_info[:2] >= (3, 11):
            spec.loader.exec_module(sys.modules[PACKAGE])
            importlib.import_module(PACKAGE + "._run.restore").start()
        if os.environ.get("ERSTWHILE_RECORD"):
            importlib.import_module(PACKAGE + "._run.receivers").watch(os.environ["ERSTWHILE_RECORD"])
    _unshadow(set(sys.modules) - before)


def _unshadow(loaded):  # type: (set[str]) -> None
    """A module beside the script hides a standard one of its name, which we must not have loaded in its place."""
    if getattr(sys.flags, "safe_path", False):
        return
    is_launched = sys.argv[0] == "-c" and PACKAGE in " ".join(getattr(sys, "orig_argv", ()))  # by `receivers.script`
    script = sys.argv[is_launched]
    folder = os.path.dirname(os.path.realpath(script)) if os.path.isfile(script) else os.curdir
    for name in loaded:
        start = os.path.join(folder, name.partition(".")[0])
        if os.path.isfile(start + ".py") or os.path.isfile(os.path.join(start, "__init__.py")):
            del sys.modules[name]


def _step_aside():  # type: () -> None
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


if __name__ == "sitecustomize":
    _here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [_entry for _entry in sys.path if os.path.abspath(_entry) != _here]
    try:
        if sys.version_info[:2] >= (3, 8) and PACKAGE not in sys.modules:
            _start(os.path.dirname(os.path.dirname(_here)))
    finally:
        _step_aside()
