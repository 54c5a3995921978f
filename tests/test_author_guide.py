"""Follows the author's guide: saves each file that it shows, and runs each command."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

GUIDE = Path(__file__).parents[1] / "docs" / "author-guide.md"
BLOCK = re.compile(r"(?:`(?P<file>[\w/.]+)`:\n\n)?```(?P<language>\w+)\n(?P<text>.*?)```", re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def test_every_example_prints_what_the_guide_shows(tmp_path):
    variables = {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        "PYTHONUNBUFFERED": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        **{f"GIT_{who}_{what}": "guide" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
    }
    guide, ran = GUIDE.read_text(encoding="utf-8"), 0
    for block in BLOCK.finditer(guide):
        if block["language"] != "console":
            (path := tmp_path / block["file"]).parent.mkdir(exist_ok=True)
            path.write_text(block["text"], encoding="utf-8")
            continue
        for command, shown in COMMAND.findall(block["text"]):
            done = subprocess.run(
                command, shell=True, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            output = done.stdout.decode()
            assert doctest.OutputChecker().check_output(shown, output, doctest.ELLIPSIS), f"$ {command}\n{output}"
            assert done.returncode == ("still has an alias" in shown), f"$ {command}\n{output}"
            ran += 1
    assert ran == guide.count("\n$ ") > 0
