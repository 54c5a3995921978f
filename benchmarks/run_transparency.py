"""Runs current libraries' own tests with and without `erstwhile run`, and compares each test's outcome.

usage: python benchmarks/run_transparency.py [LIBRARY ...]

It installs them into a temporary environment, and takes some minutes. Exits 1 if any outcome differs.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree


class Suite(NamedTuple):
    needs: str
    modules: str = ""  # where the wheel ships its tests; otherwise they come from the sdist


SUITES = {
    "requests": Suite("pytest-httpbin PySocks trustme"),
    "pandas": Suite("hypothesis", "pandas.tests.indexing"),
    "numpy": Suite(
        "hypothesis",
        "numpy.tests numpy._core.tests.test_deprecations numpy.lib.tests.test_function_base numpy.ma.tests",
    ),
    "six": Suite(""),
    "jinja2": Suite("trio"),
    "structlog": Suite("pytest-asyncio time-machine pretend simplejson"),  # last: its plugin stops Jinja2's tests
}
# Some of requests' tests dial other hosts. They are refused here, alike in both runs, before anything is sent.
OFFLINE = """
import socket

listen, connect, getaddrinfo, ports = socket.socket.listen, socket.socket.connect, socket.getaddrinfo, set()
LOCAL = (None, "", "localhost", "127.0.0.1", "::1")

def note(self, *backlog):
    ports.add(self.getsockname()[1])
    listen(self, *backlog)

def dial(self, address):
    if address[0] not in LOCAL or address[1] not in ports:
        raise ConnectionRefusedError("not a server of this test run")
    connect(self, address)

def look_up(host, *rest, **named):
    if host not in LOCAL:
        raise socket.gaierror(socket.EAI_NONAME, "not a server of this test run")
    return getaddrinfo(host, *rest, **named)

socket.socket.listen, socket.socket.connect, socket.getaddrinfo = note, dial, look_up
socket.gethostbyname = lambda host: look_up(host, None, socket.AF_INET)[0][4][0]
"""


def fetch_tests(python: Path, name: str, scratch: Path) -> Path:
    folder = scratch / name
    folder.mkdir()
    pip = [str(python), "-m", "pip", "--quiet", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-compile", "pytest", name, *SUITES[name].needs.split()], check=True)
    if SUITES[name].modules:
        return folder
    subprocess.run([*pip, "download", "--no-deps", "--no-binary", name, "--dest", str(folder), name], check=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "source", filter="data")
    return next((folder / "source").iterdir())


def outcomes(command: list[str], name: str, folder: Path, scratch: Path) -> dict[str, str]:
    report, modules = scratch / "report.xml", SUITES[name].modules.split()
    report.unlink(missing_ok=True)
    chosen = ["--pyargs", *modules] if modules else [str(next(folder.glob("test*")))]
    variables = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
    variables |= {"PYTHONPATH": str(scratch / "plugins"), "PYTHONHASHSEED": "0"}
    arguments = ["-m", "pytest", "-p", "offline", "--tb=no", f"--junitxml={report}", *chosen]
    done = subprocess.run([*command, *arguments], cwd=folder, env=variables, input="", capture_output=True, text=True)
    if not report.exists():
        sys.exit(f"{name}'s tests did not start:\n{done.stdout}{done.stderr}")
    found: dict[str, str] = {}
    for number, case in enumerate(ElementTree.parse(report).iter("testcase")):
        # By its number too, as a test's parameters may show an address.
        key = f"{number} {case.get('classname')}.{case.get('name', '').partition('[')[0]}"
        found[key] = next((part.tag for part in case if part.tag in ("failure", "error", "skipped")), "passed")
    return found


def main() -> int:
    differences = 0
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        (scratch / "plugins").mkdir()
        (scratch / "plugins" / "offline.py").write_text(OFFLINE)
        venv.create(scratch / "env", symlinks=True, with_pip=True)
        python = scratch / "env" / "bin" / "python"
        restoring = [sys.executable, "-m", "erstwhile_codemods", "run", "--python", str(python)]
        for name in sys.argv[1:] or SUITES:
            folder = fetch_tests(python, name, scratch)
            plain, restored = (outcomes(command, name, folder, scratch) for command in ([str(python)], restoring))
            differing = sorted(key for key in plain | restored if plain.get(key) != restored.get(key))
            for key in differing[:20]:
                print(f"  {key}: {plain.get(key)}, and under `run` {restored.get(key)}")
            ask = f"from importlib.metadata import version; print(version({name!r}))"
            version = subprocess.run([python, "-c", ask], capture_output=True, text=True, check=True).stdout.strip()
            counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(plain.values()).most_common())
            print(f"{name} {version}: {counts}; {len(differing)} differ", flush=True)
            differences += len(differing) + ("passed" not in plain.values())
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
