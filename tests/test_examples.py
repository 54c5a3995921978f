"""Runs the examples of the README and the manual, as those files have them, and follows every link between pages."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
AUTHORS = "docs/author-reference.md"
# A block is a file if the text before it ends with that file's name.
BLOCK = re.compile(r"(?:`(?P<file>[\w/]+\.\w+)`:\n\n)?```(?P<language>\w+)\n(?P<text>.*?)```", re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [block["text"] for block in BLOCK.finditer(read(page)) if block["language"] == language]


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def shell(command, folder, library=""):
    """As in a terminal where this environment is active: both streams, in order."""
    variables = {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "PYTHONPATH": str(library),
        "PYTHONUNBUFFERED": "1",
    }
    return subprocess.run(
        command, shell=True, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    """A folder with the library of the author's reference, whose manifest is all the entries shown for it."""
    folder = tmp_path_factory.mktemp("library")
    for block in BLOCK.finditer(read(AUTHORS).partition("\n## Shims\n")[0]):
        if (block["file"] or "").startswith(("shapes/", "gfx")):
            save(folder / block["file"], block["text"])
        elif block["language"] == "toml" and not block["file"]:
            with (folder / "shapes" / "renames.toml").open("a", encoding="utf-8") as manifest:
                manifest.write(block["text"])
    return folder


@pytest.mark.parametrize("page", ["docs/migrating.md", AUTHORS])
def test_each_command_prints_what_the_page_shows(page, shapes, tmp_path):
    codes = [0]
    for block in BLOCK.finditer(read(page)):
        if block["file"] and not block["file"].startswith("shapes/"):
            save(tmp_path / block["file"], block["text"])
        for command, shown in COMMAND.findall(block["text"]) if block["language"] == "console" else ():
            done = shell(command.replace("$?", str(codes[-1])), tmp_path, shapes)
            codes.append(done.returncode)
            assert doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS), (command, done.stdout)
    assert len(codes) - 1 == read(page).count("\n$ ") > 0


def sides(diff):
    lines = diff.splitlines(keepends=True)
    return ["".join(line[1:] or line for line in lines if line[0] != other) for other in "+-"]


@pytest.mark.parametrize("page", ["README.md", AUTHORS, "docs/migrating-reference.md"])
def test_migrate_turns_each_before_into_its_after(page, shapes, tmp_path):
    diffs = [block for block in BLOCK.finditer(read(page)) if block["language"] == "diff"]
    examples = {tmp_path / (diff["file"] or f"example{n}.py"): sides(diff["text"]) for n, diff in enumerate(diffs)}
    for path, (before, _) in examples.items():
        save(path, before)
    done = shell(f"erstwhile migrate --extend-manifest {shapes}/gfx.toml", tmp_path, shapes)
    assert examples and done.returncode == 0, done.stdout
    assert [path.read_text(encoding="utf-8") for path in examples] == [after for _, after in examples.values()]


@pytest.mark.parametrize("diff", blocks(AUTHORS, "diff"), ids=lambda diff: sides(diff)[0].splitlines()[-1])
def test_each_kind_of_entry_has_a_shim_that_does_what_the_new_code_does(diff, shapes, tmp_path):
    for name, text in zip(("before.py", "after.py"), sides(diff), strict=True):
        save(tmp_path / name, text)
    before = shell("python before.py 2> warnings", tmp_path, shapes)
    after = shell("python -W error after.py", tmp_path, shapes)
    assert (before.returncode, after.returncode, before.stdout) == (0, 0, after.stdout)
    assert "OldNameWarning" in (tmp_path / "warnings").read_text()


def test_the_readmes_example_warns_is_migrated_in_a_copy_and_runs_clean():
    original = read("examples/legacy.py")
    [line] = [line for block in blocks("README.md", "sh") for line in block.splitlines() if "examples/" in line]
    done = shell(line.rpartition(" && .venv/bin/")[2], ROOT)  # .ci/run runs the set-up as well, which needs an index
    assert done.returncode == 0, done.stdout
    _, old_run, _, migration, new_run = done.stdout.split("\n$ ")
    assert old_run.count("Warning: ") == 5 and "Rewrote 5 uses" in migration
    assert new_run == "python -W error::DeprecationWarning legacy.py\nMainThread got [0.0, 2.0, 4.0, 6.0]\n"
    assert new_run.splitlines()[-1] in old_run and read("examples/legacy.py") == original


def test_the_changelog_has_offloads_renames_as_the_command_writes_them():
    done = shell("erstwhile changelog --version 0.1.0", ROOT)
    release = read("CHANGELOG.md").partition("\n## 0.1.0\n")[2].partition("\n## ")[0]
    assert done.returncode == 0 and done.stdout.startswith("### Renamed")
    assert release[release.index("### Renamed") :].strip() == done.stdout.strip()


def parsed(page):
    return MarkdownIt().enable("table").parse(read(page))


def links(page):
    parts = (part for token in parsed(page) for part in token.children or ())
    return [link for part in parts if (link := part.attrs.get("href") or part.attrs.get("src"))]


def anchors(page):
    """As GitHub makes them from headings."""
    tokens = parsed(page)
    headings = (tokens[index + 1] for index, token in enumerate(tokens) if token.type == "heading_open")
    titles = ("".join(part.content for part in heading.children) for heading in headings)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_leads_somewhere(page):
    broken = []
    for link in map(urlsplit, links(page)):
        target = page.parent / unquote(link.path) if link.path else page
        if not link.scheme and not (target.exists() and (not link.fragment or link.fragment in anchors(target))):
            broken.append(link.geturl())
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {ROOT / urlsplit(link).path for link in links("README.md")}
    assert set(PAGES) - listed == {ROOT / "README.md"}
