"""Reading `renames.toml`."""

import shlex

import pytest

from erstwhile import _manifest

HEADER = 'format = 1\npackage = "shapes"\n'
NAME = '[[name]]\nold = "shapes.a"\nnew = "shapes.b"\nsince = "2.0"\n'
CALL = '[[call]]\nold = "shapes.a"\nsince = "2.0"\n'
REMOVAL = '[[removal]]\nold = "shapes.a"\nadvice = "Name it."\nsince = "2.0"\n'
CLEAN = HEADER + NAME + 'reason = "Déjà vu."\n'
SAVED = {
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "no last newline": CLEAN.rstrip().encode(),
}
FAULTY = {
    "empty": ("", "needs `format = 1`"),
    "newer format": ("format = 2", "format 2 is newer"),
    "no package": ("format = 1", "needs `package"),
    "no distribution's name": ('format = 1\npackage = "shapes."', "needs `package"),
    "not TOML": (HEADER + "[[name", "not valid TOML"),
    "too deep": ("a = " + "[" * 5000, "not valid TOML"),
    "unknown kind": (HEADER + "[[names]]", "unknown key `names`"),
    "single table": (HEADER + "[name]", "each headed [[name]]"),
    "unknown key": (HEADER + NAME + "snice = 1", "[[name]] 1 (shapes.a): unknown key `snice`"),
    "missing key": (HEADER + NAME.replace('new = "shapes.b"\n', ""), "`new` is missing"),
    "unquoted version": (HEADER + NAME.replace('"2.0"', "2.0"), "`since` must be a quoted string"),
    "no version": (HEADER + NAME.replace("2.0", "soon"), "`since` must be a version"),
    "no path": (HEADER + NAME.replace("shapes.b", "shapes.b()"), "`new` must be a dotted path"),
    "no way to keep a name": (HEADER + NAME + 'alias = "yes"', '`alias` must be true, false or "manual"'),
    "alias as a number": (HEADER + NAME + "alias = 1", "`alias` must be true"),
    "nothing to repeat": (HEADER + REMOVAL + "repeats = 2", "`repeats` must be at least 1, and needs `parameter`"),
    "no category": (HEADER + NAME + 'category = "Future"', "`category` must be one of DeprecationWarning, "),
    "no category in the header": (HEADER + "category = 1\n" + NAME, "`category` must be one of"),
    "duplicate": (HEADER + NAME + NAME, "[[name]] 2 (shapes.a): a duplicate of [[name]] 1"),
    "cycle": (
        HEADER + NAME + '[[name]]\nold = "shapes.b"\nnew = "shapes.a"\nsince = "3"',
        "shapes.a -> shapes.b -> shapes.a",
    ),
    "statement": (HEADER + CALL + 'new = "import os"', "must be one expression"),
    "comprehension": (HEADER + CALL + 'new = "[x for x in y]"', "may hold only names"),
    "special name": (HEADER + CALL + 'new = "len.__self__"', "two underscores"),
    "bad parameters": (HEADER + CALL + 'new = "1"\nparameters = "a: print(1) #"', "not a Python parameter list"),
    "removed form that is none": (HEADER + REMOVAL + 'parameters = "a b"', "not a Python parameter list"),
    "removed form as a list": (HEADER + REMOVAL + 'parameters = ["a"]', "`parameters` must be a quoted string"),
    "removed form of a package": (HEADER + REMOVAL.replace("shapes.a", "shapes") + 'parameters = ""', "dotted path"),
    "removed form of a keyword": (
        HEADER + REMOVAL.replace("shapes.a", "a") + 'of = "shapes.f"\nkeyword = true\nparameters = "a"',
        "give only one",
    ),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=list(SAVED))
def test_as_editors_save_it(data):
    manifest = _manifest.parse(data, "renames.toml")
    assert manifest == _manifest.parse(CLEAN.encode(), "renames.toml")
    assert [entry.reason for entry in manifest.entries] == ["Déjà vu."]


def test_windows_code_page_is_refused_with_a_conversion_that_works(python, tmp_path):
    (path := tmp_path / "renames.toml").write_bytes(CLEAN.encode("cp1252"))
    [problem] = _manifest.load_leniently(path).problems
    cause, _, command = problem.partition("run: ")
    assert "line 7 is not UTF-8" in cause
    assert python(*shlex.split(command)[1:-1], path).returncode == 0
    assert [entry.reason for entry in _manifest.load(path).entries] == ["Déjà vu."]


@pytest.mark.parametrize(("text", "cause"), FAULTY.values(), ids=list(FAULTY))
def test_fault_names_the_file_and_the_cause(tmp_path, text, cause):
    (path := tmp_path / "renames.toml").write_text(text)
    with pytest.raises(_manifest.ManifestError) as caught:
        _manifest.load(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert cause in str(caught.value)


def test_colon_marks_the_end_of_the_module():
    [entry] = _manifest.parse((HEADER + NAME.replace("shapes.b", "shapes.core:B.b")).encode(), "").entries
    assert (entry.new, entry.new_module) == ("shapes.core.B.b", "shapes.core")


@pytest.mark.parametrize(
    ("keys", "has_shim"), [("", True), ('parameters = ""', False), ('parameters = "a, *, b=1"', False)]
)
def test_removal_of_one_form_of_call_has_no_shim(keys, has_shim):
    [entry] = _manifest.parse((HEADER + REMOVAL + keys).encode(), "").entries
    assert entry.has_shim is has_shim
