"""Members and qualified names, proved by libclang. The samples include no standard header, so they parse at once."""

import json
import re
import sys
import textwrap

import pytest

from erstwhile_codemods._native.clang import prove

MANIFEST = """
    format = 1
    package = "gfx"
    symbol = [
      { of = "gfx::Canvas", old = "draw_line", new = "line", since = "2.0" },
      { of = "gfx_pen", old = "wide", new = "width", since = "2.0" },
      { of = "gfx::Canvas", old = "dpi", advice = "Ask the screen.", since = "2.0", ambiguous = true },
      { old = "gfx_quill", new = "gfx_pen", since = "2.0" },
      { old = "gfx::draw", new = "gfx::paint", since = "2.0" },
      { old = "gfx::Surface", new = "gfx::Canvas", since = "2.0" },
      { old = "gfx::blit", new = "gfx::pixels::copy", since = "2.0" },
    ]
"""
HEADERS = {
    "include/gfx.hpp": """
        namespace gfx { inline namespace v2 {
        struct Canvas { virtual int line(int); Canvas &clear(); };
        int paint(const Canvas &);
        namespace pixels { void copy(); }
        } }
    """,
    "include/pen.h": "typedef struct pen_s { union { int width; }; } gfx_pen;\n",
}
FLAGS = ("--manifest", "gfx.toml", "--target", "gfx=2.0")
EDIT = re.compile(r"«([\w:]+)→([\w:?]+)»")
needs_libclang = pytest.mark.skipif(not prove._is_installed(), reason="needs the extra `cpp`")

SAMPLES = {
    "receivers": """
        #include <gfx.hpp>
        struct Plotter { int draw_line(int); };
        struct Chart : gfx::Canvas { int line(long); };
        #define RULE(on) (on).«draw_line→line»(1)
        #define EITHER(on) (on).«draw_line→?»(1)
        template <class T> int any(T &it) { return it.«draw_line→?»(1); }
        int f(gfx::Canvas *page, Plotter plotter, Chart chart) {
            auto &same = page->clear();
            auto method = &gfx::Canvas::«draw_line→line»;
        #ifdef NEVER
            same.«draw_line→?»(1);
        #endif
            chart.«draw_line→?»(1);
            RULE(same); EITHER(same); EITHER(plotter);
            return same.«draw_line→line»(plotter.draw_line(page->«draw_line→line»(1)));
        }
    """,
    "overrides": """
        #include <gfx.hpp>
        struct Dotted : gfx::Canvas { int «draw_line→line»(int) override; };
        struct Fine : Dotted { int «draw_line→line»(int); };
        int Dotted::«draw_line→line»(int n) { return Canvas::«draw_line→line»(n); }
        template <class T> struct Styled : gfx::Canvas { int «draw_line→line»(int); };
        struct Other : gfx::Canvas { int «draw_line→?»(const char *); };
        struct Lost : Missing { int «draw_line→?»(int); };
        template <class Base> struct Mixin : Base { int «draw_line→?»(int); };
        int f(Fine fine, Other other, Styled<int> styled) {
            other.«draw_line→?»("");
            return fine.«draw_line→line»(1) + styled.«draw_line→line»(1);
        }
    """,
    "namespaces": """
        #include <gfx.hpp>
        namespace cards { struct Surface {}; int draw(Surface); }
        namespace g = gfx;
        int f(g::«Surface→Canvas» page, cards::Surface table) {
            «g::blit→gfx::pixels::copy»();
            return «draw→paint»(page) + draw(table);
        }
        namespace own { int draw(...); int g() { return «draw→?»(gfx::Canvas()) + draw(1); } }
        int h() { using gfx::«draw→paint»; using namespace gfx; return «draw→paint»(«Surface→Canvas»()); }
    """,
    "an override of two bases": """
        #include <gfx.hpp>
        struct Plot { virtual int draw_line(int) = 0; };
        struct Both : gfx::Canvas, Plot { int «draw_line→?»(int) override; };
        int f(Both &both) { return both.«draw_line→?»(1); }
        int g(Plot &plot) { return plot.draw_line(1); }
    """,
    "an outer name that the old one hid": """
        #include <gfx.hpp>
        struct Surface {};
        namespace gfx { «Surface→?» inner; }
        Surface outer;
    """,
    "a stand-in under another condition": """
        #include <gfx.hpp>
        struct Fake { int draw_line(int); };
        #ifdef TESTING
        using Page = Fake;
        #else
        using Page = gfx::Canvas;
        #endif
        int f(Page page) { return page.«draw_line→?»(1); }
    """,
    "fields in C": """
        #include <stddef.h>
        #include "pen.h"
        struct box { int wide; };
        int f(«gfx_quill→gfx_pen» *pen, struct box box, int wide) {
            gfx_pen made = {.«wide→width» = wide};
            return pen->«wide→width» + box.wide + offsetof(gfx_pen, «wide→width»);
        }
    """,
}


@pytest.fixture
def gfx(project):
    return project.write({"gfx.toml": MANIFEST, **HEADERS})


def sample(name):
    return "app.c" if name.endswith(" C") else "app.cpp", textwrap.dedent(SAMPLES[name]).removeprefix("\n")


def lines_with(text, pattern):
    return {number for number, line in enumerate(text.split("\n"), 1) if pattern in line}


@needs_libclang
@pytest.mark.parametrize("name", SAMPLES)
def test_sample(gfx, name):
    path, text = sample(name)
    left = gfx.write({path: EDIT.sub(r"\1", text)}).run("migrate", "--output-format", "json", *FLAGS).json["findings"]
    assert gfx.read(path) == EDIT.sub(lambda edit: edit[1] if edit[2] == "?" else edit[2], text)
    assert {each["line"] for each in left} == lines_with(text, "→?")


@pytest.mark.parametrize("name", SAMPLES)
def test_without_libclang_all_is_reported(gfx, monkeypatch, name):
    monkeypatch.setattr(prove, "_is_installed", lambda: False)
    path, text = sample(name)
    said = gfx.write({path: EDIT.sub(r"\1", text)}).run("migrate", "--unsafe-fixes", *FLAGS).out
    assert ("erstwhile[cpp]" in said) != ("stand-in" in name)  # there it would not help
    text = text.replace("«gfx_quill→gfx_pen»", "gfx_pen")  # a global name needs no proof
    assert gfx.read(path) == EDIT.sub(r"\1", text)
    assert {line for _, line, _ in gfx.findings(*FLAGS)} >= lines_with(text, "→")


CALL = "#include <gfx.hpp>\nint f(gfx::Canvas page) { return page.draw_line(1); }\n"


@pytest.mark.parametrize(
    ("program", "cause"),
    [("import os; os._exit(139)", "libclang failed on app.cpp"), ("import time; time.sleep(60)", "gave no answer")],
    ids=["crash", "hang"],
)
def test_a_broken_worker_leaves_findings(gfx, monkeypatch, program, cause):
    monkeypatch.setattr(prove, "_is_installed", lambda: True)
    monkeypatch.setattr(prove, "WORKER", (sys.executable, "-c", program))
    monkeypatch.setattr(prove, "PATIENCE", 0.3 if "sleep" in program else 60)
    result = gfx.write({"app.cpp": CALL}).run("migrate", *FLAGS)
    assert (result.code, cause in result.out, gfx.read("app.cpp")) == (1, True, CALL)


def test_no_worker_starts_without_a_doubt(gfx, monkeypatch):
    monkeypatch.setattr(prove, "prove", lambda *_: pytest.fail("libclang was asked"))
    assert gfx.write({"app.c": "int f(int wide) { return wide; }\n"}).findings(*FLAGS) == []


@needs_libclang
def test_compile_commands_give_folders_and_macros_and_nothing_else(project, tmp_path):
    (tmp_path / "sdk").mkdir()
    (tmp_path / "sdk" / "gfx.hpp").write_text(f"#if ABI == 2\n{HEADERS['include/gfx.hpp']}\n#endif\n")
    project.write({"gfx.toml": MANIFEST, "app.cpp": CALL})
    assert "'gfx.hpp' file not found" in project.run("check", *FLAGS).out
    command = f"c++ -isystem {tmp_path / 'sdk'} -DABI=2 -MD -MF made.d -o made.o -c ../app.cpp"
    entry = {"directory": str(project.root / "build"), "file": "../app.cpp", "command": command}
    project.write({"build/compile_commands.json": json.dumps([entry])})
    assert project.run("migrate", *FLAGS).code == 0
    assert project.read("app.cpp") == CALL.replace("draw_line", "line")
    assert not any("made" in path for path in project.snapshot())


@needs_libclang
def test_an_override_stays_with_a_caller_outside_the_paths(gfx):
    header = "#include <gfx.hpp>\nstruct Dotted : gfx::Canvas { int draw_line(int); };\n"
    caller = '#include "dotted.hpp"\nint f(Dotted it) { return it.draw_line(1); }\n'
    gfx.write({"pyproject.toml": "", "src/dotted.hpp": header, "tests/app.cpp": caller})
    assert gfx.findings("src", *FLAGS) == [("src/dotted.hpp", 2, "ERS205")]


@needs_libclang
def test_a_removed_field_is_proved_by_its_error(gfx):
    text = "#include <gfx.hpp>\nstruct Own { int dpi; } own;\nint a = own.dpi;\nint b = gfx::Canvas().dpi;\n"
    assert gfx.write({"app.cpp": text}).findings(*FLAGS) == [("app.cpp", 4, "ERS207")]


@needs_libclang
def test_old_headers_prove_nothing_about_the_new_name(gfx):
    gfx.write({"include/gfx.hpp": HEADERS["include/gfx.hpp"].replace("line", "draw_line").replace("indraw_", "in")})
    result = gfx.write({"app.cpp": CALL}).run("migrate", *FLAGS)
    assert ("do not have the new name" in result.out, gfx.read("app.cpp")) == (True, CALL)
