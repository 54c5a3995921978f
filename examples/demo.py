"""Runs a copy of legacy.py with its warnings, migrates the copy, and runs it again with warnings as errors."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = {"python": [sys.executable], "erstwhile": [sys.executable, "-m", "erstwhile_codemods"]}


def run(folder: str, program: str, *arguments: str, expected_code: int = 0) -> None:
    print("\n$", program, *arguments, flush=True)
    # In an active environment, `erstwhile` needs no --python.
    environment = ["--python", sys.executable] if program == "erstwhile" else []
    code = subprocess.run([*PROGRAMS[program], *arguments, *environment], cwd=folder).returncode
    if code != expected_code:
        sys.exit(f"That exited with {code}, not {expected_code}.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(Path(__file__).with_name("legacy.py"), folder)
        run(folder, "python", "legacy.py")
        run(folder, "erstwhile", "migrate", "--diff", "legacy.py", expected_code=1)
        run(folder, "erstwhile", "migrate", "legacy.py")
        run(folder, "python", "-W", "error::DeprecationWarning", "legacy.py")


if __name__ == "__main__":
    main()
