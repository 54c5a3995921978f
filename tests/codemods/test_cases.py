"""Small self-checking programs, written for the old library, migrated, and run where the old names are gone.

A case in cases/*.txt starts with `=== NAME KIND [CODE]`. Its text is main.py, `--- PATH` starts another file, and
`+++ PATH` gives a file's exact text afterwards. The cases are model-written. Kinds:

    migrate  it runs on the new library afterwards, and the command exits 0
    keep     no byte changes, and the command exits 0
    review   no byte changes, and the command reports CODE
"""

import re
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
