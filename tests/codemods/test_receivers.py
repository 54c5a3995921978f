"""A member is renamed where its receiver is proved to be the library's class, and reported where it is not."""

import ast
import json
import re
import sys
from pathlib import Path

import pytest

CORPUS = Path(__file__).with_name("receivers")
OUTCOMES = {"Y": "renamed", "N": "left"}


def files_in(name):
    parts = re.split(r"(?m)^--- (\S+)\n", (CORPUS / name).read_text("utf-8"))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def without_annotations(code):
    tree = ast.parse(code)
    for node in ast.walk(tree):
        for field in {"annotation", "returns"} & set(node._fields):
            setattr(node, field, None)
    return ast.unparse(tree)


def outcomes(project, *arguments):
    """Migrate, and tell for each line that ends in `#@ NAME` what became of it."""
    before = project.snapshot()
    result = project.run("migrate", "--output-format", "json", *arguments)
    reported = {(found["path"], found["line"]) for found in result.json["findings"]}
    found = {}
    for path, data in project.snapshot().items():
        earlier = {site[1]: site[0] for site in re.finditer(rb"(?m)^.*#@ (\w+)", before[path])}
        for number, line in enumerate(data.splitlines(), 1):
            if site := re.match(rb".*#@ (\w+)", line):
                stays = "reported" if (path, number) in reported else "left"
                found[site[1].decode()] = stays if site[0] == earlier[site[1]] else "renamed"
    return found


@pytest.fixture
def library(environment):
    return environment.install(files_in("library.txt"), "qlib")


@pytest.mark.parametrize("annotated", [True, False])
def test_corpus(environment, project, annotated):
    files = files_in("library.txt")
    if not annotated:
        files["qlib/core.py"] = without_annotations(files["qlib/core.py"])
    environment.install(files, "qlib")
    project.write(files_in("project.txt"))
    labels = re.findall(r"(?m)#@ (\w+) (\S+)$", (CORPUS / "project.txt").read_text("utf-8"))

    found = outcomes(project)
    assert {name: found[name] for name, label in labels if found[name] != OUTCOMES.get(label, "reported")} == {}


def test_store_and_delete_targets(library, project):
    code = "import qlib\nq = qlib.make_queue()\nq.enque = print  #@ store\ndel q.enque  #@ delete\n"
    assert outcomes(project.write({"main.py": code})) == {"store": "renamed", "delete": "renamed"}


def test_standard_library_classes(project):
    code = """
        import array, logging, threading
        import xml.etree.ElementTree as ET

        log = logging.getLogger(__name__)

        def worker():
            return threading.Thread(target=print)

        def main(text, unknown):
            log.warn("careful")  #@ logger
            worker().isAlive()  #@ thread
            threading.currentThread().isAlive()  #@ from_old_function
            array.array("b", [1]).tostring()  #@ generic
            for child in ET.fromstring(text).getchildren():  #@ element
                child.getchildren()  #@ from_old_method
            unknown.isAlive()  #@ unknown
    """
    found = outcomes(project.write({"main.py": code}), "--pack", "python")
    assert found.pop("unknown") == "reported"
    assert set(found.values()) == {"renamed"}


def test_numpy_tells_arrays_from_their_kin(project):
    code = """
        import numpy as np

        def main(values):
            np.zeros(3).ptp()  #@ array
            np.ma.array([1, 2]).ptp()  #@ masked
            np.matrix([[1, 2]]).ptp()  #@ matrix
            np.zeros(3).dtype.newbyteorder()  #@ dtype
    """
    found = outcomes(project.write({"main.py": code}), "--pack", "numpy", "--python", sys.executable)
    assert found == {"array": "renamed", "masked": "left", "matrix": "left", "dtype": "left"}


def test_type_statements_are_seen_through(library, project):
    code = """
        import qlib

        class Look:
            def enque(self): ...

        type One = qlib.Queue
        type Either = qlib.Queue | Look
        type Other = Look

        def make() -> One: ...

        def main(one: One, maybe: One | None, either: Either, other: Other):
            one.enque(1)  #@ one
            make().enque(1)  #@ returned
            maybe.enque(1)  #@ maybe
            either.enque(1)  #@ either
            other.enque()  #@ other
    """
    found = outcomes(project.write({"main.py": code}))
    assert (found.pop("either"), found.pop("other"), set(found.values())) == ("reported", "left", {"renamed"})


def test_enum_members_on_the_class(environment, project):
    manifest = 'format = 1\npackage = "ink"\nmember = [{ of = "ink.Tone", old = "GREY", new = "GRAY", since = "2.0" }]'
    source = "import enum\n\nclass Tone(enum.Enum):\n    GRAY = 1\n    RED = 2\n"
    environment.install({"ink/__init__.py": source, "ink/renames.toml": manifest}, "ink")
    code = """
        import enum, typing, ink

        class Other(enum.Enum):
            GREY = 1

        def tones():
            return ink.Tone

        def paint(kind: type[ink.Tone], own: type[Other]):
            kind.GREY  #@ parameter
            tones().GREY  #@ returned
            ink.Tone.RED.GREY  #@ through_a_member
            own.GREY  #@ other
    """
    found = outcomes(project.write({"main.py": code}))
    assert found == {"parameter": "renamed", "returned": "renamed", "through_a_member": "renamed", "other": "left"}


USES = """
    import qlib

    class Look:
        def enque(self): ...

    def make():
        return qlib.OldQueue()

    def look():
        return Look()

    make().enque(1)  #@ library
    look().enque()  #@ look
"""


def test_a_lookalike_ahead_of_the_library_among_the_bases(library, project):
    shadow = "\n    class Shadow(Look, qlib.Queue): ...\n\n    shadow = Shadow()\n    shadow.enque()  #@ shadow\n"
    assert outcomes(project.write({"main.py": USES + shadow}))["shadow"] == "reported"


def test_old_version_installed(environment, project):
    environment.install({"qlib/__init__.py": "class OldQueue:\n    def enque(self, x): ...\n"}, "qlib", "1.0")
    project.write({"main.py": USES, "qlib.toml": files_in("library.txt")["qlib/renames.toml"]})
    found = outcomes(project, "--manifest", "qlib.toml", "--target", "qlib=2.0")
    assert found == {"library": "renamed", "look": "left"}


def test_library_not_installed(project):
    project.write({"main.py": USES, "qlib.toml": files_in("library.txt")["qlib/renames.toml"]})
    assert outcomes(project, "--manifest", "qlib.toml") == {"library": "reported", "look": "left"}


@pytest.mark.parametrize("folder", ["", "src/", "packages/queues/"])
def test_library_in_the_project(project, folder):
    project.write({folder + path: text for path, text in files_in("library.txt").items()})
    assert outcomes(project.write({"tests/main.py": USES})) == {"library": "renamed", "look": "left"}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
        lambda text: text.replace("    ", "\t").encode(),
        lambda text: ("from __future__ import annotations\ntype Later[T] = list[T]\n" + text).encode(),
    ],
    ids=["crlf", "bom", "latin-1", "tabs", "newer syntax"],
)
def test_files_as_they_are_saved(library, project, save):
    helper = "import qlib\ndef make():\n    word = 'é'; return qlib.Queue(word)\n"
    main = "from helper import make\nword = 'é'; make().enque(word)  #@ site\n"
    assert outcomes(project.write({"helper.py": save(helper), "main.py": save(main)})) == {"site": "renamed"}


def test_large_module_with_awkward_functions(library, project):
    filler = 'def f(a="""\ndef x():\n"""):\n    return [\n1,\n    ]\n'
    padding = "".join(
        f"def padding_{n}():\n    '''Text\nat the margin.'''\n# comment\n    return {n}\n" for n in range(99)
    )
    code = f"import qlib\n{padding}class A:\n    async def make(self): return qlib.Queue()\n"
    use = "async def main():\n    (await A().make()).enque(1)  #@ {}\n"
    project.write({"plain.py": code + use.format("plain"), "awkward.py": code + filler + use.format("awkward")})
    assert outcomes(project) == {"plain": "renamed", "awkward": "renamed"}


def test_doctests_and_notebooks(library, project):
    cells = ["import qlib\n%time x = 1\ndef make():\n    return qlib.Queue()", "make().enque(1)"]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": cell} for cell in cells], "metadata": {}}
    module = '''
        """
        >>> _make().enque(1)  #@ module_global
        """
        import qlib

        def _make():
            return qlib.Queue()
    '''
    guide = "```\n>>> from app.tools import _make\n>>> _make().enque(1)  #@ guide\n```\n"
    project.write({"app/__init__.py": "", "app/tools.py": module, "guide.md": guide, "a.ipynb": json.dumps(notebook)})
    assert outcomes(project) == {"module_global": "renamed", "guide": "renamed"}
    assert "make().enqueue(1)" in project.read("a.ipynb")


def test_a_module_beside_a_script_comes_before_the_root(library, project):
    files = {
        "tools.py": "import qlib\ndef make():\n    return qlib.Queue()\n",
        "scripts/tools.py": "class Look:\n    def enque(self): ...\ndef make():\n    return Look()\n",
        "scripts/a.py": "from tools import make\nmake().enque()  #@ name\n",
        "scripts/b.py": "import tools\ntools.make().enque()  #@ module\n",
    }
    assert outcomes(project.write(files)) == {"name": "reported", "module": "reported"}


def test_an_unparsable_helper_is_no_proof(library, project):
    files = {"helper.py": "import qlib\ndef make():\n    return qlib.Queue()\nprint 'old'\n"}
    project.write({**files, "main.py": "from helper import make\nmake().enque(1)  #@ site\n"})
    assert outcomes(project) == {"site": "reported"}


def test_folders_with_odd_names_and_links(library, project):
    inner = "my $HOME ~ é #1 %20"
    project.write({f"{inner}/pyproject.toml": "", f"{inner}/tools.py": USES})
    project.write({f"{inner}/main.py": "import tools\ntools.make().enque(1)\n"})
    (project.root / "link").symlink_to(inner)
    assert project.run("migrate", "link").code == 0
    assert project.read(f"{inner}/main.py") == "import tools\ntools.make().enqueue(1)\n"


def test_settings_for_ty_change_nothing(library, project, monkeypatch):
    settings = '[analysis]\nreplace-imports-with-any = ["qlib", "qlib.**"]\n'
    script = "# /// script\n# [tool.ty.analysis]\n# replace-imports-with-any = ['qlib']\n# ///\n"
    use = "import qlib\nqlib.make_queue().enque(1)  #@ {}\n"
    project.write({"ty.toml": settings, "ty/ty.toml": settings, "pyproject.toml": settings.replace("[a", "[tool.ty.a")})
    project.write({"main.py": use.format("module"), "script.py": script + use.format("script")})
    monkeypatch.setenv("TY_CONFIG_FILE", str(project.root / "ty.toml"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(project.root))
    assert outcomes(project) == {"module": "renamed", "script": "renamed"}


@pytest.mark.parametrize(
    "main",
    [
        "from helper import make\nmake().enque(1)",
        "from helper import *\nmake().enque(1)",
        "import helper\nhelper.shared.enque(1)",
        "from facade import make\nmake().enque(1)",
        "from facade import *\ndef use(queue: Mine):\n    queue.enque(1)",
    ],
)
def test_receiver_from_a_file_that_is_not_utf_8(library, project, main):
    helper = "# coding: latin-1\nimport qlib\nshared = qlib.Queue('é')\ndef make() -> qlib.Queue: ...\n"
    files = {
        "helper.py": f"{helper}class Mine(qlib.Queue): ...\n".encode("latin-1"),
        "facade.py": "from helper import *",
    }
    assert outcomes(project.write({**files, "main.py": f"{main}  #@ site\n"})) == {"site": "renamed"}


def test_a_fixture_is_seen_through_the_projects_own_skip_marks(library, project):
    code = """
        import pytest, qlib
        slow = pytest.mark.skipif(False, reason="slow")
        each = pytest.mark.parametrize(NAMES, [])

        def needs_gpu(test):
            return pytest.mark.skip(reason="gpu")(test)

        @pytest.fixture
        def queue():
            return qlib.Queue()

        @slow
        @needs_gpu
        def test_marked(queue):
            queue.enque(1)  #@ marked

        @each
        def test_supplied(queue):
            queue.enque(1)  #@ supplied
    """
    found = outcomes(project.write({"test_main.py": code}))
    assert found["marked"] == "renamed" != found["supplied"]
