"""`migrate --codemod` runs a library's own LibCST codemods."""

import sys

import pytest

CODEMODS = """
    import libcst
    from libcst.codemod import SkipFile, VisitorBasedCodemodCommand
    from libcst.codemod.visitors import AddImportsVisitor
    from libcst.metadata import FullyQualifiedNameProvider


    class Sizes(VisitorBasedCodemodCommand):
        @staticmethod
        def add_args(parser):
            parser.add_argument("--to", default="'s'")

        def __init__(self, context, to):
            super().__init__(context)
            self.to = to

        def leave_SimpleString(self, original, updated):
            print("looking")
            if "skip" in updated.value:
                raise SkipFile("not this one")
            if "warn" in updated.value:
                self.warn(f"look at {self.context.full_module_name}")
            return updated.with_changes(value=self.to) if eval(updated.value) == "small" else updated


    class Imports(VisitorBasedCodemodCommand):
        METADATA_DEPENDENCIES = (FullyQualifiedNameProvider,)

        def visit_Call(self, node):
            if {name.name for name in self.get_metadata(FullyQualifiedNameProvider, node)} == {"pkg.a.f"}:
                AddImportsVisitor.add_needed_import(self.context, "os")


    class Breaks(VisitorBasedCodemodCommand):
        def leave_Pass(self, original, updated):
            return libcst.Expr(libcst.Name("class"))

        def leave_Continue(self, original, updated):
            return libcst.Break()

        def visit_Del(self, node):
            raise KeyError("unexpected")
"""
OLD = "SIZE = 'small'\n"


@pytest.fixture(autouse=True)
def library(environment):
    environment.install({"shapes_upgrade.py": CODEMODS})
    yield
    sys.modules.pop("shapes_upgrade", None)


def test_the_chosen_files_are_previewed_and_then_written(project):
    project.write({"a.py": OLD, "frozen.py": OLD, "b.py": OLD + "'skip'\n", "pkg/__init__.py": "'warn'\n"})
    before, flags = project.snapshot(), ["--codemod", "shapes_upgrade.Sizes", "--exclude", "frozen.py"]
    preview = project.run("migrate", "--diff", *flags)
    assert (preview.code, project.snapshot()) == (1, before)
    assert preview.out == "--- a/a.py\n+++ b/a.py\n@@ -1,1 +1,1 @@\n-SIZE = 'small'\n+SIZE = 's'\n"
    result = project.run("migrate", *flags)
    assert (result.code, result.out) == (0, "Changed 1 of 3 files.\n")
    assert "warning: pkg/__init__.py: look at pkg" in result.err
    assert project.snapshot() == before | {"a.py": b"SIZE = 's'\n"}
    assert project.run("migrate", "--diff", *flags).code == 0


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf# \xc3\xa9\r\n", b"# coding: latin-1\r# \xe9\n"])
def test_no_other_byte_changes(project, start):
    text = start + b"try: ...\nexcept OSError : ...\r\nSIZE = 'small'\r\nlast = 1"
    project.write({"a.py": text}).run("migrate", "--codemod", "shapes_upgrade.Sizes")
    assert project.snapshot() == {"a.py": text.replace(b"small", b"s")}


def test_several_codemods_with_arguments_and_metadata(project):
    project.write({"pkg/__init__.py": "", "pkg/a.py": "def f(x): ...\nf('small')\n"})
    project.run("migrate", "--codemod", "shapes_upgrade.Sizes --to \"'xs'\"", "--codemod", "shapes_upgrade.Imports")
    assert project.read("pkg/a.py") == "import os\n\ndef f(x): ...\nf('xs')\n"


@pytest.mark.parametrize(
    ("text", "cause"), [("del x", "KeyError"), ("def (", "syntax error"), ("pass", "not be valid")]
)
def test_a_file_that_fails_stays_and_the_others_go_on(project, text, cause):
    result = project.write({"a.py": text, "b.py": "while 1: continue"}).run(
        "migrate", "--codemod", "shapes_upgrade.Breaks"
    )
    assert (result.code, cause in result.out) == (2, True)
    assert project.snapshot() == {"a.py": text.encode(), "b.py": b"while 1: break"}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["Sizes"], "expected MODULE.CLASS"),
        (["absent.Sizes"], "No module named 'absent'"),
        (["shapes_upgrade.SkipFile"], "not a subclass"),
        (["shapes_upgrade.Sizes --from x"], "unrecognized arguments"),
        (["shapes_upgrade.Sizes", "--pack", "numpy"], "--pack has no effect"),
    ],
)
def test_bad_usage(project, flags, cause):
    result = project.write({"a.py": OLD}).run("migrate", "--codemod", *flags)
    assert (result.code, cause in result.err, project.read("a.py")) == (2, True, OLD)


def test_no_setting_turns_it_on(project):
    result = project.write({"pyproject.toml": "tool.erstwhile.codemod = ['shapes_upgrade.Sizes']"}).run("migrate")
    assert (result.code, "shapes_upgrade" in sys.modules) == (2, False)
