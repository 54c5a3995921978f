"""Small self-checking programs, written for the old library, migrated, and run where the old names are gone.

A case in cases/*.txt starts with `=== NAME KIND [CODE]`. Its text is main.py, `--- PATH` starts another file, and
`+++ PATH` gives a file's exact text afterwards. The cases are model-written. Kinds:

    migrate  it runs on the new library afterwards, and the command exits 0
    keep     no byte changes, and the command exits 0
    review   no byte changes, and the command reports CODE
"""

import io
import json
import re
import tokenize
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    code: str
    files: dict
    expected: dict


def read_cases(path):
    parts = re.split(r"^=== (\S+) (\S+) ?(\S*)\n", path.read_text("utf-8"), flags=re.M)
    for name, kind, code, text in zip(*(parts[start::4] for start in range(1, 5)), strict=True):
        pieces = ["---", "main.py", *re.split(r"^(---|\+\+\+) (\S+)\n", text, flags=re.M)]
        files = {"---": {}, "+++": {}}
        for mark, file, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            files[mark][file] = body.encode()
        yield Case(name, kind, code, files["---"], files["+++"])


LIBRARY = {
    case.name: {path: body for path, body in case.files.items() if path != "main.py"}
    for case in read_cases(CASES / "library.txt")
}
ALL = [case for path in sorted(CASES.glob("*.txt")) if path.stem != "library" for case in read_cases(path)]
TABLES = tomllib.loads(LIBRARY["new"]["shapes/renames.toml"].decode()).values()
OLD_WORDS = {
    max(re.findall(r"\w+", entry["old"].rpartition(".")[2].rpartition(":")[2]), key=len)
    for table in TABLES
    if isinstance(table, list)
    for entry in table
    if entry["since"] <= "2.0"
}
ABOVE = b"#\n" * 5000
BELOW = b"".join(b"def filler_%d(value):\n    return value\n" % number for number in range(200))


@pytest.mark.parametrize("case", ALL, ids=lambda case: case.name)
def test_case(case, project, environment, make_environment):
    old, new = make_environment(LIBRARY["old"], version="1.0"), environment.install(LIBRARY["new"])
    project.write(case.files)
    assert old.execute("main.py", cwd=project.root).err == "", "the case itself is faulty"

    result = project.run("migrate", "--output-format", "json")
    after = project.snapshot()

    codes = {finding["code"] for finding in result.json["findings"]}
    if case.kind == "review":
        assert (result.code, after) == (1, case.files)
        assert case.code in codes
        return
    assert result.code == 0, result.out
    assert (after == case.files) == (case.kind == "keep")
    assert new.execute("main.py", cwd=project.root).err == "", after
    assert {path: after[path].decode() for path in case.expected} == {p: b.decode() for p, b in case.expected.items()}
    for path, body in case.files.items():
        assert all(comment in after[path] for comment in re.findall(rb"# keep:.*", body))
    assert (project.run("migrate").code, project.snapshot()) == (0, after)


def preview(project, *flags):
    """The patch and the report of a migration."""
    result = project.run("migrate", "--diff", "--output-format", "json", *flags)
    return result.out, json.JSONDecoder().raw_decode(result.err, result.err.index("{\n"))[0]


def spelt_in(code, words):
    """The line, column and token type of each occurrence of the words, by Python's own tokenizer."""
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        for found in re.finditer(r"\w+", token.string):
            if found[0] in words:
                lines = token.string[: found.start()].split("\n")
                column = len(lines[-1]) + (token.start[1] if len(lines) == 1 else 0)
                yield token.start[0] + len(lines) - 1, column + 1, token.type


@pytest.mark.parametrize("case", ALL, ids=lambda case: case.name)
def test_shortcuts_change_nothing_and_every_occurrence_has_a_verdict(case, make_project, environment):
    environment.install(LIBRARY["new"])
    project = make_project(case.files)
    patch, report = preview(project)
    plain_patch, audit = preview(project, "--audit")
    occurrences = audit.pop("occurrences", [])
    assert (plain_patch, audit) == (patch, report)

    verdicts = {(each["path"], each["line"], each["column"]): each for each in occurrences}
    for path, code in case.files.items():
        for line, column, kind in spelt_in(code.decode(), OLD_WORDS) if path.endswith(".py") else ():
            verdict = verdicts[path, line, column]
            assert verdict["fate"] != "cleared" or verdict["reason"]
            assert kind == tokenize.COMMENT or verdict["reason"] != "it stands in a comment"
    assert any(each["fate"] == "rewritten" for each in occurrences) == bool(patch)

    # Far down in a long file, among many definitions, the lazy parser and the searches take their other ways.
    padded = {path: ABOVE + code + BELOW if path.endswith(".py") else code for path, code in case.files.items()}
    padded_patch, padded_report = preview(make_project(padded))
    assert re.findall(r"(?m)^[-+].*", padded_patch) == re.findall(r"(?m)^[-+].*", patch)
    assert [(each["path"], each["code"]) for each in padded_report["findings"]] == [
        (each["path"], each["code"]) for each in report["findings"]
    ]
