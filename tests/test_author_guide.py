"""Follows the author's guide: saves, edits or compares each file that it shows, and runs each command."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

GUIDE = Path(__file__).parents[1] / "docs" / "author-guide.md"
BLOCK = re.compile(
    r"(?:`(?P<file>[\w/.]+)`(?P<holds> now holds)?:\n\n)?```(?P<language>\w+)\n(?P<text>.*?)```", re.DOTALL
)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run(command, shown, folder):
    variables = {
        "PATH": os.path.dirname(sys.executable),  # The guide needs no other program.
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        "PYTHONUNBUFFERED": "1",
    }
    done = subprocess.run(
        command, shell=True, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = done.stdout.decode()
    assert doctest.OutputChecker().check_output(shown, output, doctest.ELLIPSIS), f"$ {command}\n{output}"
    assert done.returncode == ("still has an alias" in shown or "Traceback" in shown), f"$ {command}\n{output}"


def edit(path, diff):
    before, after = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != other) for other in "+-")
    text = path.read_text(encoding="utf-8")
    assert text.count(before) == 1
    path.write_text(text.replace(before, after), encoding="utf-8")


def test_every_example_prints_what_the_guide_shows(tmp_path):
    guide, project, ran = GUIDE.read_text(encoding="utf-8"), tmp_path / "project", 0
    for block in BLOCK.finditer(guide):
        if block["language"] == "console":
            for command, shown in COMMAND.findall(block["text"]):
                run(command, shown, project)
                ran += 1
        elif block["holds"]:
            assert (project / block["file"]).read_text(encoding="utf-8") == block["text"]
        elif block["language"] == "diff":
            edit(project / block["file"], block["text"])
        else:
            (path := project / block["file"]).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block["text"], encoding="utf-8")
    assert ran == guide.count("\n$ ") > 0
