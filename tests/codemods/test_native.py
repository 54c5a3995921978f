"""Global names in C, C++ and CUDA, judged from their tokens.

A sample marks each old name with what must become of it: `+` rewritten, `?` reported, and none for one that stays.
"""

import random
import re
import textwrap

import pytest

from erstwhile_codemods._native.c.lexer import tokens_of
from erstwhile_codemods._native.clang import prove

RENAMES = {"gfx_draw": "gfx_paint", "gfx_level": "gfx_depth", "gfx_colour": "gfx_color", "GFX_MAX": "GFX_LIMIT"}
MANIFEST = 'format = 1\npackage = "gfx"\n' + "".join(
    f'[[symbol]]\nold = "{old}"\nnew = "{new}"\nsince = "2.0"\n' for old, new in RENAMES.items()
)
FLAGS = ("--manifest", "gfx.toml", "--target", "gfx=2.0")
MARK = re.compile(r"([+?])«(\w+)»")

SAMPLES = {
    "every position": """
        static const +«gfx_colour» table[+«GFX_MAX»] = {+«GFX_MAX», [1] = +«GFX_MAX» * 2};
        API +«gfx_colour» *mix(+«gfx_colour», const +«gfx_colour» *, +«gfx_colour» const ink);
        struct box { +«gfx_colour» ink; int bits : +«GFX_MAX»; int (*step)(+«gfx_colour»); };
        typedef +«gfx_colour» (*pick)(void);
        enum { LAST = +«GFX_MAX», AFTER };
        int (*hooks[])(int) = {+«gfx_draw», &+«gfx_draw»};
        int f(int a, int b) {
            int c = a * +«gfx_level», d = (+«gfx_colour») +«gfx_level»;
            g(a * +«gfx_level», b & +«gfx_level»);
            if (a * +«gfx_level») +«gfx_draw»(1); else +«gfx_draw»(2);
            while (a) +«gfx_level» = 1;
            a = 1, +«gfx_level» = 2;
            switch (a) { case +«GFX_MAX»: +«gfx_draw»(a ? +«gfx_level» : b); default: +«gfx_level» = 0; }
            for (a = 0, +«gfx_level» = 0; a < +«GFX_MAX»; a++) { }
            +«gfx_level» = a < b && b > +«gfx_level»;
            return a * +«gfx_level» + sizeof(+«gfx_colour») + sizeof +«gfx_level»;
        }
    """,
    "what only looks like a declaration": """
        --- app.cpp
        struct Pen : Base, +«gfx_colour» {};
        auto ink(Pen *pen) -> +«gfx_colour» { return pen->next()->gfx_level + all[0](1)->gfx_level; }
        auto make = [](int n) -> +«gfx_colour» { auto it = at(n)->gfx_level; return it; };
        vector<int> sizes(count * ?«GFX_MAX»);
        void fill(IN ?«gfx_colour», Pen *gfx_level);
        void f() {
            g(double(a) * +«gfx_level», traits<int>::size * +«GFX_MAX», {a * +«GFX_MAX», 1});
            Size size{a * +«gfx_level», 1};
            void *next = &&gfx_draw;
        gfx_draw: ;
        }
    """,
    "after macros without a semicolon": """
        void f(void) {
            Py_BEGIN_ALLOW_THREADS
            +«gfx_draw»(1);
            Py_END_ALLOW_THREADS
            FOR_EACH(item, list) +«gfx_draw»(item);
            for_each(int item, list) +«gfx_level» = item;
            +«gfx_draw»(2);
        }
    """,
    "comments, strings and directives": """
        #include <gfx_draw/gfx_draw.h>
        #error don't call gfx_draw
        /* gfx_draw */ // gfx_draw
        const char *a = "use gfx_draw", *b = R"x(" gfx_draw )" )x", c = '"'; int d = +«GFX_MAX» + 1'000 + +«GFX_MAX»;
        void *e = dlsym(library, "?«gfx_draw»");
        #pragma weak ?«gfx_draw»
        #undef ?«GFX_MAX»
    """,
    "locals end with their block": """
        int f(my_type *gfx_level, int (*gfx_draw)(int)) { return gfx_draw(*gfx_level); }
        int g(void) {
            int a = +«gfx_level»;
            { size_t b = 0, *gfx_level = &b; a += *gfx_level; }
            for (int gfx_level = 0; gfx_level < 3; gfx_level++) a += gfx_level;
            { struct { int x; } gfx_level; gfx_level.x = 1; }
            { enum { GFX_MAX = 3 }; a += GFX_MAX; }
            { typedef int gfx_colour; gfx_colour b; }
            return +«gfx_level» + +«GFX_MAX»;
        }
        int h(int gfx_level);
        int i(void) { return +«gfx_level»; }
    """,
    "declarations amid macros and templates": """
        --- app.cpp
        template <class T, int GFX_MAX = 3> int f() { return GFX_MAX; }
        typedef map<int, +«gfx_colour», less> table;
        int g() { static size_t ?«gfx_level» GUARDED_BY(lock); return ?«gfx_level»; }
        int h() { STACK_OF(int) *?«gfx_level» = 0; return *?«gfx_level»; }
        int i() { decltype(h()) gfx_level = 0; bool (Pen::*gfx_draw)(); return gfx_level + !gfx_draw; }
        int j() {
        #if FAST
            return 0;
        #else
            size_t gfx_level = 1;
            return gfx_level;
        #endif
        }
    """,
    "a local that a macro declares": """
        #define LET(name, value) size_t const name = value
        int f(void) { LET(?«gfx_level», +«GFX_MAX»); return ?«gfx_level»; }
    """,
    "a local in one branch": """
        int f(void) {
        #ifdef SLOW
            int gfx_level = 1;
        #endif
            return ?«gfx_level»;
        }
    """,
    "branches that each open a brace": """
        #ifdef WIDE
        int f(long gfx_level) {
        #else
        int f(int gfx_level) {
        #endif
            return ?«gfx_level»;
        }
        int g(void) { return +«gfx_level»; }
    """,
    "a macro that may meet a local": """
        #define LEVEL() ?«gfx_level»
        #define DRAW(gfx_paint) ?«gfx_draw»(gfx_paint)
        #define SCALED(n) n * +«GFX_MAX»
        int f(int gfx_level) { return LEVEL(); }
    """,
    "macros that use the spelling": """
        #define LOAD(name) dlsym(library, #name)
        #define LOAD_ALL(first, second) LOAD(second), first
        #define POINTER(name) p_##name
        #define FIELD(object, name) (object)->name
        #define CHECK(call) if (call) fail(#call)
        #define TRY(function, n) if (function(n)) report_error(#function)
        #define EXPORT(function, n) add_constant(#function, function(n))
        #define ALL(X) X(?«gfx_draw»)
        void f(void) {
            LOAD(?«gfx_draw»); LOAD_ALL(+«gfx_level», ?«gfx_draw»); POINTER(?«gfx_draw»); FIELD(table, ?«gfx_draw»);
            CHECK(+«gfx_draw»(1)); TRY(+«gfx_draw», 1); EXPORT(?«gfx_draw», 1);
            PyModule_AddIntMacro(module, ?«GFX_MAX»);
        }
    """,
    "pasting through other macros": """
        #define JOIN(a, b) a ## b
        #define PREFIX gfx_
        #define EXPANDED(a, b) JOIN(a, b)
        #define CALL(verb) EXPANDED(PREFIX, verb)
        int a = ?«CALL»(draw)(1) + CALL(wait)(1);
        int b = ?«JOIN»(GFX_, MAX); /* JOIN(GFX_, MAX) */
    """,
    "pasting at any depth, and of any argument": """
        #define JOIN(a, b) a ## b
        #define GLUE(...) JOIN(__VA_ARGS__)
        #define SECOND(first, ...) GLUE(gfx_, __VA_ARGS__)
        #define ALIAS GLUE
        #define STEP0(verb) gfx_##verb
    """
    + "".join(f"    #define STEP{n + 1}(verb) STEP{n}(verb)\n    " for n in range(40))
    + """
        #define VERBS(X) X(wait) X(draw)
        #define FAST(verb) gfx_##verb##_fast
        #define FIXED ?«GLUE»(gfx_, draw)
        #define PASSES FIXED
        #ifdef OWN
        #define PREFIX own_
        #else
        #define PREFIX gfx_
        #endif
        int a = ?«SECOND»(0, draw);
        int b = ?«ALIAS»(GFX_, MAX);
        int c = ?«STEP40»(level) + STEP40(other);
        int d = ?«GLUE»(GLUE(gfx, _), /* ) */ draw);
        int e = GLUE(GLUE(gfx_, draw), _fast) + FAST(draw) + FIXED + PASSES;
        int f = ?«GLUE»(PREFIX, draw);
        ?«VERBS»(STEP0)
        VERBS(FAST)
    """,
    "macros that use one end of an argument, or a later one": """
        #define DYNAMIC(call) table->call
        #define LOAD(name) dlsym(library, #name)
        #define THIRD(a, b, c) a, b, LOAD(c)
        #define PASS(...) THIRD(__VA_ARGS__)
        #define FETCH LOAD
        #define EACH(apply, a, b) apply(a) apply(b)
        #define CHECK(test) if (!(test)) fail(#test)
        void f(void) {
            DYNAMIC(?«gfx_draw»(+«GFX_MAX»)); PASS(+«gfx_level», +«GFX_MAX», ?«gfx_draw»); FETCH(?«gfx_draw»);
            EACH(LOAD, ?«gfx_draw», other); CHECK(+«gfx_level»);
        }
    """,
    "macros whose header is not found": """
        #include <elsewhere/tools.h>
        int RGB(int);
        #define CALL(verb) OTHER_CAT(gfx_, verb)
        void f(void) {
            puts(QUOTE(?«GFX_MAX»)); EXPECT_EQ(+«GFX_MAX», RGB(+«GFX_MAX»)); TRY(+«gfx_draw»(1)); use(+«GFX_MAX»);
            ?«OTHER_CAT»(gfx_, draw)(1); OTHER_CAT(gfx_, wait)(1);
            ?«CALL»(draw);
            ?«GFX_CALL»(draw, 1); TIMED(draw);
            { use(+«gfx_level»); LOCAL_INT(?«gfx_level»); use(?«gfx_level»); }
            use(+«gfx_level»);
        }
    """,
    "tests of the version": """
        #if GFX_VERSION >= 200 && !defined(SLOW)
        int a = +«GFX_MAX»;
        #elif (GFX_VERSION) < MAKE(2, 0)
        int a = GFX_MAX;
        #else
        int a = +«GFX_MAX»;
        #endif
        #if !GFX_VERSION_ATLEAST(2, 0)
        int b = GFX_MAX;
        #endif
        #if GFX_VERSION < 200 || defined(SLOW)
        int c = +«GFX_MAX»;
        #endif
        #if OTHER_VERSION < 3
        int d = ?«GFX_MAX»;
        #endif
        #if _MSC_VER < 1900
        int e = +«GFX_MAX»;
        #endif
    """,
    "tests of the names": """
        #ifdef GFX_MAX
        int a = GFX_MAX;
        #else
        int a = GFX_LIMIT;
        #endif
        #if defined(GFX_LIMIT) || defined(GFX_MAX)
        #endif
        #ifdef HAVE_GFX_PAINT
        int b = gfx_paint(+«GFX_MAX»);
        #else
        int b = gfx_draw(1);
        #endif
        #ifdef NDEBUG
        int c = gfx_paint(1);
        #else
        int c = +«gfx_draw»(1);
        #endif
        #ifdef OLD_LIBRARY
        int d = ?«gfx_draw»(1);
        #else
        int d = gfx_paint(1);
        #endif
    """,
    "the project supplies the old name to new versions": """
        --- compat.h
        #if GFX_VERSION >= 200
        #define gfx_draw gfx_paint
        #endif
        #define GFX_MAX GFX_LIMIT
        --- app.c
        #include "compat.h"
        int a = gfx_draw(+«GFX_MAX»);
    """,
    "a default for the old name hides the new one": """
        #ifndef GFX_MAX
        #define GFX_MAX 4
        #endif
        int a = ?«GFX_MAX»;
    """,
    "a test goes with what it guards": """
        #ifdef ?«GFX_MAX»
        PyModule_AddIntMacro(module, ?«GFX_MAX»);
        #endif
        #if defined(+«GFX_MAX») && +«GFX_MAX» > 2
        int a = +«GFX_MAX»;
        #endif
    """,
    "a static function stays in its file": """
        --- own.c
        static int gfx_draw(void);
        int f(void) { return gfx_draw(); }
        static int gfx_draw(void) { return 1; }
        --- app.c
        int g(void) { return +«gfx_draw»(1); }
    """,
    "a definition that the file does not include": """
        --- own.c
        int gfx_level = 1;
        --- app.c
        int g(void) { return ?«gfx_level»; }
    """,
    "a prototype alone": """
        extern int ?«gfx_draw»(int);
        int g(void) { return ?«gfx_draw»(1); }
    """,
    "a tag is no function": """
        struct gfx_draw { int n; };
        int g(struct gfx_draw *all) { return +«gfx_draw»(all->n); }
    """,
    "a bundled header with both names": """
        --- third_party/gfx.h
        #ifndef GFX_H
        #define GFX_H
        int gfx_paint(int);
        DEPRECATED int gfx_draw(int);
        #define GFX_LIMIT 8
        #define GFX_MAX GFX_LIMIT
        #endif
        --- app.c
        #include "gfx.h"
        int g(void) { return +«gfx_draw»(+«GFX_MAX»); }
    """,
    "the project has the new name": """
        --- limits.h
        #define GFX_LIMIT 99
        --- app.c
        #include "limits.h"
        static int gfx_depth;
        int gfx_paint(int n) { return ?«gfx_draw»(n); }
        int g(void) { return ?«GFX_MAX» + ?«gfx_level»; }
        --- other.c
        int h(void) { return +«GFX_MAX» + +«gfx_level»; }
    """,
    "classes and namespaces": """
        --- app.cpp
        namespace mine { int gfx_level; }
        struct Base { int gfx_paint(int); };
        struct Pen : Base { int f(); Pen(int n) : Base(n * +«GFX_MAX») {} };
        int Pen::f() { return ?«gfx_draw»(1) + ::+«gfx_draw»(1); }
        template <class gfx_colour> gfx_colour same(gfx_colour it) { return it; }
        list<+«gfx_colour»> inks(map<int, +«gfx_colour»> all, std::pair<int, int> gfx_draw) { return gfx_draw; }
        int g() { auto f = [](auto &gfx_draw) { return gfx_draw; }; return mine::gfx_level + +«gfx_draw»(1); }
        namespace mine { int h() { return ?«gfx_level»; } }
        extern "C" { int i(+«gfx_colour» ink) { return static_cast<+«gfx_colour»>(+«GFX_MAX»); } }
    """,
    "whatever is included": """
        --- app.c
        #include "impl/fast.inl"
        #include <tables/rows.tbl>
        #include <version>
        enum own {
        #include "names.def"
        };
        int f(int gfx_depth) {
        #include "body.inc"
        }
        --- impl/fast.inl
        int a = +«gfx_draw»(1);
        --- data/tables/rows.tbl
        #include "more"
        int b = +«GFX_MAX»;
        --- data/tables/more
        int c = +«GFX_MAX»;
        --- names.def
        FIRST, ?«gfx_colour»,
        --- body.inc
        return +«gfx_draw»(?«gfx_level»);
        --- lone.inc
        <?php ?«gfx_draw»(1);
        --- rows.tbl
        GFX_MAX
        --- version
        GFX_MAX
    """,
    "templates": """
        --- loops.c.src
        /**begin repeat
         * #verb = draw, wait#
         * #limit = ?«GFX_MAX», 1#
         */
        int @verb@_all(@type@ gfx_level) { return gfx_level + ?«gfx_»@verb@(+«GFX_MAX») + gfx_@verb@_fast(@limit@); }
        /**end repeat**/
        --- config.h.in
        #cmakedefine HAVE_GFX
        #define gfx_colour ${COLOUR}
        #define ROOM (@?«GFX_MAX»@ + +«GFX_MAX» + ?«gfx_draw»@SUFFIX@)
        --- app.c
        #include "config.h"
        gfx_colour ink;
    """,
    "SWIG": """
        --- wrap.i
        %module wrap
        %{
        int twice(void) { return +«gfx_draw»(2); }
        %}
        %constant int ROOM = ?«GFX_MAX»;
        %pythoncode %{
        print(?«gfx_level»)
        %}
        --- output.i
        # 1 "app.c"
        int a = gfx_level;
    """,
    "C in the strings of C": r"""
        const char *kernel = R"cu(
            // gfx_draw
            __global__ void k(int gfx_level) { +«gfx_draw»(gfx_level); }
        )cu";
        const char *part = "int a = 1;\n?«GFX_MAX»"
                           " + a;\n}";
        const char *known = "return gfx_colour(1);"; // erstwhile: ignore
        const char *prose = "gfx_draw(%d) failed; try again", *more = "cannot use gfx_draw;\n";
        void f(void) { nvrtcCreateProgram(&program, kernel, "k.cu", 0, 0, 0); }
    """,
    "C in the strings of Python": r"""
        --- own.h
        #define gfx_colour int
        --- build.py
        '''Calls gfx_draw(1);'''
        SOURCE = '''
        #include "own.h"
        gfx_colour f(void) { return +«GFX_MAX»; }
        '''
        load_inline("m", cpp_sources=[SOURCE])
        ffi.cdef("int ?«gfx_draw»(int);")
        ffi.set_source("m", "int g(void) {\n?«gfx_draw»(1); }")
        RawKernel(f"void h({kind} n) {{ n = ?«gfx_level»; }}", "h")
        print("gfx_draw() failed")
        quiet = "gfx_colour ink = 1;"  # erstwhile: ignore
        --- calls.py
        import ctypes
        gfx_draw = ctypes.CDLL("libgfx.so").?«gfx_draw»  # .gfx_draw
        ctypes.c_int.in_dll(library, "?«gfx_level»")
    """,
    "comments that silence": """
        int a = GFX_MAX; // erstwhile: ignore
        int b = f(1, /* erstwhile: ignore[ERS001] */
                  GFX_MAX);
        int c = +«GFX_MAX»; /* erstwhile: ignore[name-clash] */
        const char *d = "// erstwhile: ignore"; int e = +«GFX_MAX»;
    """,
}


@pytest.fixture
def without_libclang(monkeypatch):
    monkeypatch.setattr(prove, "_is_installed", lambda: False)


@pytest.fixture
def gfx(project, without_libclang):
    return project.write({"gfx.toml": MANIFEST})


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(gfx, name):
    parts = re.split(r"^--- (\S+)\n", textwrap.dedent(SAMPLES[name]).lstrip("\n"), flags=re.M)
    files = dict(zip(parts[1::2], parts[2::2], strict=True)) or {"app.c": parts[0]}
    gfx.write({path: MARK.sub(r"\2", text) for path, text in files.items()})
    gfx.run("migrate", *FLAGS)
    wanted = {
        path: MARK.sub(lambda it: RENAMES[it[2]] if it[1] == "+" else it[2], text) for path, text in files.items()
    }
    assert {path: gfx.read(path) for path in files} == wanted
    lines = ((path, number, line) for path in sorted(files) for number, line in enumerate(files[path].split("\n"), 1))
    reported = [(path, number) for path, number, line in lines for _ in range(line.count("?«"))]
    assert [(path, line) for path, line, _ in gfx.findings(*FLAGS)] == reported


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_other_bytes_are_kept(gfx, encoding):
    text = "/* Größe */\r\n// C:\\\r\n gfx_draw\r\nint a = /* é */ {}(1);"
    gfx.write({"app.c": text.format("gfx_draw").encode(encoding)})
    assert gfx.run("migrate", *FLAGS).code == 0
    assert gfx.snapshot()["app.c"] == text.format("gfx_paint").encode(encoding)


@pytest.mark.parametrize("way", ["CPATH", "compile_commands.json", "a package"])
def test_macros_from_outside_are_read(gfx, make_project, environment, monkeypatch, way):
    headers = {
        "include/kit/all.h": '#include "inner.h"\n#define SAME(x) (x)\n#define let(x) int x = 0\n',
        "include/kit/inner.h": "#define quote(x) #x\r\n#define VERB(x) \\\r\n gfx_##x\r\n",
    }
    folder = make_project(headers).root / "include"
    if way == "CPATH":
        monkeypatch.setenv(way, str(folder))
    elif way == "a package":
        environment.install({f"kit/{path}": text for path, text in headers.items()}, "kit")
    else:
        gfx.write({way: f'[{{"directory": "{folder}", "file": "app.c", "command": "cc -I. -o app.o -c app.c"}}]'})
    text = "#include <kit/all.h>\nint a = SAME({});\nchar *b = quote(GFX_MAX);\nint c = VERB(draw);\n"
    text += "int f() {{ let(gfx_level);\nreturn gfx_level; }}\n"
    gfx.write({"app.c": text.format("GFX_MAX")}).run("migrate", *FLAGS)
    assert gfx.read("app.c") == text.format("GFX_LIMIT")
    assert [line for _, line, _ in gfx.findings(*FLAGS)] == [3, 4, 5, 6]


def test_an_expansion_without_end_is_reported(gfx):
    doubling = "".join(f"#define M{n + 1}(x) M{n}(x) M{n}(x)\n" for n in range(40))
    gfx.write({"app.c": f"#define M0(x) gfx_##x\n{doubling}M40(draw) M40(wait)\n"})
    assert gfx.findings(*FLAGS) == [("app.c", 42, "ERS206")]


def test_a_continued_word_is_reported(gfx):
    gfx.write({"app.c": "int a = gfx_dr\\\naw(1), b = gfx_draw\\\n_all(1);\n"})
    assert gfx.findings(*FLAGS) == [("app.c", 1, "ERS206")]


def test_generated_files_are_named_and_left(gfx):
    gfx.write({"fast.c": "/* Generated by Cython 3.1.0 */\nint a = GFX_MAX;\n"})
    result = gfx.run("migrate", "--unsafe-fixes", *FLAGS)
    assert (result.code, "GFX_MAX" in gfx.read("fast.c")) == (0, True)
    assert "fast.c is skipped: Cython generated it" in result.err


def test_files_outside_the_paths_have_a_say(gfx):
    gfx.write({"lib/own.h": "#define GFX_MAX 3\n", "src/app.c": '#include "own.h"\nint a = GFX_MAX, b = gfx_level;\n'})
    gfx.write({"pyproject.toml": ""})
    result = gfx.run("migrate", "src", *FLAGS)
    assert gfx.read("src/app.c").endswith("a = GFX_MAX, b = gfx_depth;\n")
    assert "`GFX_MAX` stays: lib/own.h declares it" in result.err


def test_header_advice_and_versions(project):
    manifest = """
        format = 1
        package = "gfx"
        symbol = [
          { old = "blit", new = "draw", since = "1.5", header = "gfx/core.h" },
          { old = "draw", new = "paint", since = "2.0", header = "gfx/core.h" },
          { old = "clear", new = "wipe", since = "3.0" },
          { old = "gfx_init", advice = "Delete the call.", since = "2.0" },
        ]
    """
    project.write({"gfx.toml": manifest, "app.c": "int a = blit(clear(gfx_init()));\n"})
    assert project.findings(*FLAGS) == [("app.c", 1, "ERS207")]
    project.write({"all.h": "#include <gfx/core.h>\n"})
    assert "Delete the call." in project.run("migrate", *FLAGS).out
    assert project.read("app.c") == "int a = paint(clear(gfx_init()));\n"


def test_an_installed_manifest_speaks_only_for_its_headers(project, environment):
    manifest = MANIFEST.replace('new = "gfx_paint"', 'new = "gfx_paint"\nheader = "gfx.h"')
    environment.install({"gfx/__init__.py": "", "gfx/include/gfx.h": "", "gfx/renames.toml": manifest}, "gfx")
    project.write({"app.c": "#include <gfx.h>\nint a = gfx_draw(GFX_MAX);\n"})
    assert "GFX_MAX is skipped" in project.run("migrate").err
    assert project.read("app.c").endswith("gfx_paint(GFX_MAX);\n")


def test_an_audit_accounts_for_every_occurrence(gfx):
    gfx.write({"app.c": "/* GFX_MAX */ int a = GFX_MAX, b = it.GFX_MAX;\n"})
    out = gfx.run("check", "--audit", *FLAGS).out
    assert ("in a comment" in out, "rewritten" in out, "a field" in out) == (True, True, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"(" * 300, "the limit is 256 brackets"),
        (b"\n#if 1" * 300, "the limit is 256 conditionals"),
        (b" " * (33 << 20), "the limit is 32 MiB"),
    ],
    ids=["brackets", "conditionals", "size"],
)
def test_limits(gfx, text, cause):
    gfx.write({"big.c": b"int a = GFX_MAX;" + text, "app.c": "int a = GFX_MAX;\n"})
    result = gfx.run("migrate", *FLAGS)
    assert (result.code, cause in result.out, gfx.read("app.c")) == (2, True, "int a = GFX_LIMIT;\n")


PIECES = [
    *("\n#define ", "\n#if ", "\n#else\n", "\n#endif\n", "\n#ifndef ", 'R"x(', ')x"', "/*", "*/", "//", "\\\n", "##"),
    *"\"'\\\n ()[]{}<>;,:*&.=#!1é",
    *(f" {word} " for word in ("int", "struct", "enum", "namespace", "::", "GFX_VERSION", *RENAMES, *RENAMES.values())),
]


def test_tokens_join_back_to_any_input():
    chance = random.Random(15)
    for _ in range(2000):
        for data in ("".join(chance.choices(PIECES, k=30)).encode(), chance.randbytes(40)):
            tokens = tokens_of(data)
            assert (b"".join(tokens), all(tokens)) == (data, True)


def test_any_input_changes_only_in_old_names(gfx):
    chance = random.Random(16)
    files = {f"{number}/a.cpp": "".join(chance.choices(PIECES, k=40)).encode() for number in range(300)}
    result = gfx.write(files).run("migrate", *FLAGS)
    assert result.code in (0, 1)

    def in_old_names(data):
        for old, new in RENAMES.items():
            data = data.replace(new.encode(), old.encode())
        return data

    after = gfx.snapshot()
    assert any(after[path] != data for path, data in files.items())
    assert all(in_old_names(after[path]) == in_old_names(data) for path, data in files.items())
