"""`migrate --interactive`, from a pipe and on a terminal."""

import os
import pty
import select
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.usefixtures("small_library")

APP = """\
import fractions, shapes
shapes.calc_area(1, 2)
def first(a): a.draw_line()
def second(b): b.draw_line()
print(fractions.gcd(4, 6), fractions.Fraction)
def third(c): c.draw_line()
"""
TIED = {
    "chart.py": "import shapes\nclass Chart(shapes.Canvas):\n    def draw_line(self): ...\n",
    "use.py": "import chart\ndef f(x):\n    x.draw_line()\nprint(chart.Chart(), f)\n",
}


def made(project):
    text = project.read("app.py")
    assert "shapes.area(1, 2)" in text
    return "".join(
        key for key, new in zip("abgc", ["a.line", "b.line", "math.gcd", "c.line"], strict=True) if new in text
    )


@pytest.mark.parametrize(
    ("answers", "edits", "code"),
    [
        (b"y\nn\ny\nn\n", "ag", 1),
        (b"\xef\xbb\xbfYes\r\nno\r\nn\r\ny", "ac", 1),
        (b"n\na\nn\n", "bc", 1),
        (b"a\ny\n", "abgc", 0),
        (b"d\ny\n", "g", 1),
        (b"y\nq\ny\n", "a", 1),
        (b"what\n\n?\n\xff\ny\n", "a", 1),
        (b"", "", 1),
        (b"i\ny\ni\ni\n", "b", 0),
    ],
)
def test_answers(project, answers, edits, code):
    result = project.write({"app.py": APP}).run("migrate", "--interactive", stdin=answers)
    assert (result.code, made(project)) == (code, edits)
    assert project.run("check").code == code


def test_a_question_has_the_reason_the_context_and_the_edit(project):
    shown = project.write({"app.py": APP}).run("migrate", "-i", stdin=b"q\n").out.partition("]? ")[0]
    assert "why: the type of `a` is not known" in shown and shown.endswith("(1/4) Make this edit [y,n,a,d,i,q,?")
    assert "-def first(a): a.draw_line()\n+def first(a): a.line()\n def second(b)" in shown


@pytest.mark.parametrize(("answer", "old", "comments"), [(b"y", 0, 0), (b"n", 2, 0), (b"i", 2, 2)])
def test_edits_that_go_together_are_one_question(project, answer, old, comments):
    result = project.write(TIED).run("migrate", "-i", stdin=answer)
    assert result.out.count("]? ") == 1 and "+++ b/chart.py" in result.out and "+++ b/use.py" in result.out
    text = project.read("chart.py") + project.read("use.py")
    assert (text.count("draw_line"), text.count("erstwhile: ignore")) == (old, comments)


def test_nothing_is_asked_that_a_yes_cannot_settle(project):
    before = project.write(
        {**TIED, "b.py": "import shapes\nshapes.sketch()\nassert hasattr(shapes, 'calc_area')\n"}
    ).snapshot()
    result = project.run("migrate", "-i", "use.py", "b.py", stdin=b"y\ny\n")
    assert "]? " not in result.out and project.snapshot() == before


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        ("a.py", "HANDLER = 'OLD'\n", "shapes.calc_area", "shapes.area"),
        ("a.py", "KIND = 'OLD.get'\n", "collections.Mapping", "collections.abc.Mapping"),
        ("a.py", "import shapes\nrun(shapes)\ndef f(m): m.OLD(1, 2)\n", "calc_area", "area"),
        ("a.py", "import numpy as np\nway = np.OLD\n", "product", "prod"),
        ("a.py", "import operator, shapes\noperator.attrgetter('x.OLD')\n", "draw_line", "line"),
        (
            "a.c",
            '#include <Python.h>\nvoid *f() { return dlsym(0, "OLD"); }\n',
            "PyEval_CallObject",
            "PyObject_CallObject",
        ),
    ],
)
def test_a_doubtful_word_or_a_risky_position_is_rewritten_only_on_a_yes(project, name, text, old, new):
    project.write({name: text.replace("OLD", old)})
    assert (project.run("migrate", "--unsafe-fixes").code, project.read(name)) == (1, text.replace("OLD", old))
    assert (project.run("migrate", "-i", stdin=b"y\n").code, project.read(name)) == (0, text.replace("OLD", new))


def test_a_question_is_placed_in_the_file_as_it_is_and_what_is_left_in_the_new_text(project):
    project.write({"a.py": "import numpy as np\nnp.float(x.draw_line())\n"})
    question, _, report = project.run("migrate", "-i", stdin=b"n\n").out.partition("]? ")
    assert "2 | np.float(x.draw_line())" in question and "1 | float(x.draw_line())" in report


def test_a_question_about_a_doubt_also_says_what_differs(project):
    shown = project.write({"a.py": "DIVISOR = 'fractions.gcd'\n"}).run("migrate", "-i").out.partition("]? ")[0]
    assert "why: nothing here proves" in shown and "differs: " in shown


def test_all_of_a_rename_does_not_pass_from_code_to_strings(project):
    project.write({"a.py": "import shapes\nx.draw_line()\nHANDLER = 'shapes.Canvas.draw_line'\ny.draw_line()\n"})
    assert project.run("migrate", "-i", stdin=b"a\nn\n").out.count("]? ") == 2
    assert project.read("a.py").count("draw_line") == project.read("a.py").count("Canvas.draw_line") == 1


def test_questions_stay_out_of_a_patch_and_of_json(project):
    result = project.write({"app.py": APP}).run("migrate", "-i", "--diff", stdin=b"y\n")
    assert result.out.startswith("--- a/app.py") and "+def first(a): a.line()" in result.out
    assert project.read("app.py") == APP
    assert len(project.run("migrate", "-i", "--output-format", "json", stdin=b"y\n").json["findings"]) == 3


class Terminal:
    def __init__(self, project):
        self.screen, device = pty.openpty()
        command = [sys.executable, "-m", "erstwhile_codemods", "migrate", "--interactive"]
        variables = {**os.environ, "TERM": "xterm"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
        self.process = subprocess.Popen(command, cwd=project.root, env=variables, **streams)
        self.device = device

    def question(self):
        shown = b""
        while b"]? " not in shown:
            assert select.select([self.screen], [], [], 120)[0], shown
            shown += os.read(self.screen, 4096)
        return shown.decode()

    def answer(self, keys):
        shown = self.question()
        os.write(self.screen, keys)
        return shown


@pytest.fixture
def terminal(project):
    made = Terminal(project.write({"app.py": APP}))
    yield made
    made.process.kill()
    made.process.wait()
    os.close(made.screen)
    os.close(made.device)


def test_on_a_terminal(project, terminal):
    assert "\x1b[1;32m+def first(a): a.line()" in terminal.answer(b"y\n")
    assert "(2/4)" in terminal.answer(b"?\n")
    assert "q - leave the rest" in terminal.answer(b"n\n")
    terminal.answer(b"y\n")
    terminal.answer(b"\x04")
    assert (terminal.process.wait(120), made(project)) == (1, "ag")


def test_an_interrupt_writes_nothing(project, terminal):
    terminal.answer(b"y\n")
    terminal.question()
    terminal.process.send_signal(signal.SIGINT)
    assert (terminal.process.wait(120), project.read("app.py")) == (130, APP)


def test_an_answer_does_not_pass_to_text_that_was_not_shown(project, terminal):
    terminal.answer(b"y\n")
    terminal.question()
    project.write({"app.py": (edited := APP.replace("first(a): a", "other(z): z"))})
    os.write(terminal.screen, b"q\n")
    assert (terminal.process.wait(120), project.read("app.py")) == (2, edited)
