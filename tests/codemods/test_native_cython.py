"""Cython: the Python kinds through `import` and `cimport`, and the C names of `cdef extern` blocks."""

import textwrap

import pytest

LIBRARY = {
    "shapes/__init__.py": """
        def area(width, height): ...
        def render(shape, color="black"): ...
        class Canvas:
            def line(self, length): ...
    """,
    "shapes/helpers.py": "def clamp(number): ...",
    "shapes/native.pxd": "ctypedef long index_t",
    "shapes/renames.toml": """
        format = 1
        package = "shapes"
        name = [
          { old = "shapes.calc_area", new = "shapes.area", since = "2.0" },
          { old = "shapes.bound", new = "shapes.helpers:clamp", since = "2.0" },
          { old = "shapes.native.int_t", new = "shapes.native.index_t", since = "2.0" },
          { old = "shapes.native.twice", new = "shapes.native.doubled", since = "2.0" },
          { old = "shapes.native.far_t", new = "shapes.other:far_t", since = "2.0" },
        ]
        member = [{ of = "shapes.Canvas", old = "draw_line", new = "line", since = "2.0" }]
        parameter = [{ of = "shapes.render", old = "colour", new = "color", since = "2.0" }]
        call = [{ old = "shapes.square", parameters = "side", new = "shapes.area(side, 1)", since = "2.0" }]
    """,
}
SYMBOLS = """
    format = 1
    package = "gfx"
    symbol = [
      { old = "gfx_draw", new = "gfx_paint", since = "2.0" },
      { old = "gfx_surface", new = "gfx_canvas", since = "2.0" },
      { old = "GFX_FILL", new = "GFX_SOLID", since = "2.0" },
      { old = "gfx::blit", new = "gfx::copy", since = "2.0" },
      { of = "gfx_pen", old = "wide", new = "width", since = "2.0" },
      { old = "gfx_quill", new = "gfx_pen", since = "2.0" },
      { old = "gfx::util", new = "gfx::tools", since = "2.0" },
      { of = "gfx::Page", old = "make", new = "create", since = "2.0" },
      { of = "gfx::Mode", old = "Fast", new = "Quick", since = "2.0" },
    ]
"""
FLAGS = ("--manifest", "gfx.toml", "--target", "gfx=2.0")


def before_and_after(text):
    """`«old→new»` is an edit."""
    parts = textwrap.dedent(text).removeprefix("\n").replace("»", "«").split("«")
    return ("".join(part.split("→")[side] if at % 2 else part for at, part in enumerate(parts)) for side in (0, 1))


def migrated(project, files, *flags):
    """Checks the edits, and gives what is left."""
    texts = {path: tuple(before_and_after(text)) for path, text in files.items()}
    project.write({path: before for path, (before, _) in texts.items()})
    assert project.run("migrate", *flags).code in (0, 1)
    assert {path: project.read(path) for path in texts} == {path: after for path, (_, after) in texts.items()}
    return project.findings(*flags)


@pytest.fixture
def shapes(project, environment):
    environment.install(LIBRARY)
    return project


@pytest.fixture
def gfx(project):
    return project.write({"gfx.toml": SYMBOLS})


def test_names_in_every_form_of_declaration(shapes):
    text = """
        cimport shapes.native as sn
        from shapes.native cimport («twice→doubled»,
                                    «int_t→index_t» as number)
        import shapes

        ctypedef sn.«int_t→index_t» int_t
        ctypedef int (*step)(sn.«int_t→index_t», char *) except -1 nogil
        ctypedef fused any_t:
            sn.«int_t→index_t»
            double
        cdef struct Pair:
            sn.«int_t→index_t» first, *second[2]
        cdef enum Size: SMALL = 1, LARGE = sizeof(sn.«int_t→index_t» *)
        cdef:
            const sn.«int_t→index_t»[:, ::1] view
            unsigned long total = «twice→doubled»(1UL), calc_area

        cdef inline sn.«int_t→index_t» *first(list all not None, Buffer[sn.«int_t→index_t», ndim=1] b=None) noexcept:
            cdef int_t shapes = <sn.«int_t→index_t»?>(&all)[0]
            for i from 0 <= i < «twice→doubled»(2) by 2:
                print shapes.calc_area
            return <int>«twice→doubled»(c'a') < 2 > 1

        cdef class Tile(Base):
            cdef public int calc_area
            property size:
                def __get__(self):
                    return shapes.«calc_area→area»(self.calc_area, 2)
            cpdef draw(self, int twice):
                return shapes.render(twice, «colour→color»=<str>twice)
    """
    assert migrated(shapes, {"fast.pyx": text}) == []


def test_a_declared_type_proves_a_receiver(shapes):
    text = """
        from shapes import Canvas

        cdef class Plotter:
            cpdef draw_line(self, int length): pass

        def rule(Canvas canvas, unknown):
            cdef Plotter plotter = make()
            return canvas.«draw_line→line»(1), plotter.draw_line(1), unknown.draw_line(1)
    """
    assert migrated(shapes, {"fast.pyx": text}) == [("fast.pyx", 8, "ERS201")]


def test_imports_are_added_as_python_and_never_for_cimport(shapes):
    text = """
        cimport shapes.native as sn
        from shapes.«native→other» cimport far_t
        from «shapes import bound→shapes.helpers import clamp»
        import shapes

        cdef sn.far_t a
        cdef far_t b = «bound→clamp»(1)
        cdef int c = shapes.«square(b)→area(b, 1)», d = shapes.square(<int>b)
    """
    assert [line for _, line, _ in migrated(shapes, {"fast.pyx": text})] == [6, 8]


@pytest.mark.parametrize("other", ["x = calc_area(1, 2)\n", "cdef int area = 1\n"], ids=["read", "clash"])
def test_an_import_stays_where_an_included_file_depends_on_it(shapes, other):
    files = {"fast.pyx": 'from shapes import calc_area\ninclude "part.pxi"\ncalc_area(1, 2)\n', "part.pxi": other}
    assert ("fast.pyx", 1, "ERS205") in migrated(shapes, files)


def test_a_line_that_is_not_understood_is_an_error_only_with_an_old_name(shapes):
    assert migrated(shapes, {"fast.pyx": "import shapes\nx = $\nshapes.«calc_area→area»(1, 2)\n"}) == []
    shapes.write({"fast.pyx": "import shapes\nx = $ shapes.calc_area\n"})
    result = shapes.run("check")
    assert (result.code, "fast.pyx:2:1: error: this code may use the old name" in result.out) == (2, True)


def test_extern_names_are_renamed_across_files(gfx):
    files = {
        "decls.pxd": """
            cdef extern from "gfx.h":
                int «gfx_draw→gfx_paint»(«gfx_surface→gfx_canvas» *)
                struct «gfx_surface→gfx_canvas»:
                    pass
                enum:
                    FIRST, «GFX_FILL→GFX_SOLID»
        """,
        "decls.pyx": "x = «GFX_FILL→GFX_SOLID»\n",
        "wrapper.pyx": """
            cimport decls as c
            from decls cimport «gfx_surface→gfx_canvas»

            def gfx_draw(GFX_FILL):
                cdef «gfx_surface→gfx_canvas» page
                return c.«gfx_draw→gfx_paint»(&page) + GFX_FILL
            again = gfx_draw
        """,
        "app.py": "from wrapper import gfx_draw\n",
    }
    assert migrated(gfx, files, *FLAGS) == []


def test_quoted_names_keep_what_cython_and_python_see(gfx):
    text = """
        cdef extern from "gfx.h":
            int draw "«gfx_draw→gfx_paint»"(int)
            cpdef enum Mode:
                GFX_FILL«→ "GFX_SOLID"»
            ctypedef struct Pen "gfx_pen":
                int wide«→ "width"»
            ctypedef struct other:
                int wide
            ctypedef struct Page "struct «gfx_surface→gfx_canvas»"
        cdef extern from "gfx.hpp" namespace "gfx":
            void blit«→ "gfx::copy"»(int)
        cdef extern from "cards.hpp" namespace "cards":
            void gfx_draw(int)
        x = draw(GFX_FILL), blit(1), gfx_draw(1)
    """
    assert migrated(gfx, {"fast.pyx": text}, *FLAGS) == []


@pytest.mark.parametrize(
    "other",
    ['include "decls.pxd"\ngfx_draw(1)\n', "from decls cimport gfx_draw\ndef f(gfx_paint): gfx_draw(gfx_paint)\n"],
    ids=["included", "captured"],
)
def test_a_declaration_is_quoted_where_its_uses_cannot_follow(gfx, other):
    files = {"decls.pxd": 'cdef extern from "gfx.h":\n    int gfx_draw«→ "gfx_paint"»(int)\n', "fast.pyx": other}
    assert migrated(gfx, files, *FLAGS) == []


@pytest.mark.parametrize(
    "files",
    [
        {"decls.py": "gfx_draw(1)\n"},
        {"app.py": "from cython.cimports.decls import gfx_draw\n"},
        {"decls.pyx": 'print(f"{gfx_draw(1)=}")\n'},
    ],
    ids=["its module is Python", "cimports", "printed"],
)
def test_a_declaration_is_quoted_where_python_has_its_name(gfx, files):
    pxd = 'cdef extern from "gfx.h":\n    int gfx_draw«→ "gfx_paint"»(int)\n'
    assert migrated(gfx, {"decls.pxd": pxd, **files}, *FLAGS) == []


def test_old_names_in_scopes_strings_and_fused_types(gfx):
    text = """
        cdef extern from "gfx.h":
            ctypedef struct «gfx_quill→gfx_pen»:
                int wide«→ "width"»
            int last "(«GFX_FILL→GFX_SOLID» - own.GFX_FILL)"
            int one "gfx::«util→tools»::one"()
        cdef extern from "gfx.hpp" namespace "gfx::«util→tools»":
            int two()
        cdef extern from "gfx.hpp" namespace "gfx::Page":
            int make«→ "gfx::Page::create"»()
        ctypedef fused tool:
            «gfx_quill→gfx_pen»
            unsigned int
    """
    assert migrated(gfx, {"fast.pyx": text}, *FLAGS) == []


def test_members_that_quotes_cannot_settle_are_reported(gfx):
    text = """
        cdef extern from "gfx.hpp" namespace "gfx":
            enum class Mode:
                Fast
            cppclass Poster:
                int make()
        cdef extern from "gfx.h":
            struct gfx_pen_s:
                int wide
        cdef cppclass Mine(Poster):
            int make():
                return 1
    """
    assert [line for _, line, _ in migrated(gfx, {"fast.pyx": text}, *FLAGS)] == [3, 5, 8, 10]


def test_a_name_from_the_projects_own_header_stays(gfx):
    files = {
        "own.h": "static int gfx_draw(int n) { return n; }\n",
        "fast.pyx": 'cdef extern from "own.h":\n    int gfx_draw(int)\ngfx_draw(1)\n',
    }
    assert migrated(gfx, files, *FLAGS) == []


def test_verbatim_c_is_judged_as_c(gfx):
    text = '''
        cdef extern from *:
            """
            #if GFX_VERSION < 200
            #define gfx_paint gfx_draw
            #endif
            static int step(int n) { return «gfx_draw→gfx_paint»(n); }  /* gfx_draw */
            """
            int step(int n)
        def f():
            """gfx_draw(1)"""
    '''
    assert migrated(gfx, {"fast.pyx": text}, *FLAGS) == []


def test_a_name_from_a_librarys_pxd_is_reported(gfx):
    files = {"fast.pyx": "cimport gfx\nimport other\nx = gfx.GFX_FILL, other.GFX_FILL\n"}
    files["plain.py"] = "from cython.cimports.gfx import gfx_draw\n"
    assert migrated(gfx, files, *FLAGS) == [("fast.pyx", 3, "ERS206"), ("plain.py", 1, "ERS206")]


def test_a_template_keeps_its_placeholders(project, environment):
    environment.install(LIBRARY)
    text = """
        {{py:
        kinds = [("float", "f"), ("double", "d")]
        }}
        import shapes
        {{for kind, letter in kinds}}
        cdef {{kind}} area_{{letter}}({{kind}} side):
            return shapes.«calc_area→area»(<{{kind}}> side, 2) + shapes.square({{letter}}_side)
        {{endfor}}
    """
    assert migrated(project, {"fast.pyx.in": text}) == [("fast.pyx.in", 7, "ERS206")]


def test_c_names_in_a_template(project):
    text = """
        cdef extern from "gfx.h":
            int «gfx_draw→gfx_paint»({{kind}} n)
            int GFX_{{mode}}
        {{for mode in ("FILL", "LINE")}}
        a = «gfx_draw→gfx_paint»(1)
        {{endfor}}
    """
    assert migrated(project.write({"gfx.toml": SYMBOLS}), {"a.pxi.in": text}, *FLAGS) == [("a.pxi.in", 3, "ERS206")]
