"""The pytest plugin, in a pytest of its own."""

import pytest

from erstwhile import _evidence

TESTS = """
    import lib
    def test_old(): assert lib.old() == 1
    def test_new(): assert lib.new() == 1
    def test_on_purpose(warns_old_name):
        with warns_old_name("lib.old"): lib.old()
"""


@pytest.fixture
def run_pytest(library, write, python):
    library("def new(): return 1", ("name", "lib.old", "lib.new"))

    def run_tests(tests, *flags):
        write({"test_it.py": tests, "pyproject.toml": ""})
        plugins = ["-p", "erstwhile._pytest_plugin", *(["-p", "xdist"] if "-n" in flags else [])]
        return python("-m", "pytest", "-q", *plugins, *flags, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})

    return run_tests


def test_it_is_installed(pytestconfig):
    assert pytestconfig.pluginmanager.has_plugin("erstwhile")


def test_it_does_nothing_until_asked(run_pytest):
    done = run_pytest("""
        import sys
        def test_idle():
            assert not sys._erstwhile_listeners and "erstwhile._manifest" not in sys.modules
    """)
    assert done.returncode == 0
    assert "old names" not in done.stdout


def test_report_and_record_across_workers(run_pytest, tmp_path):
    done = run_pytest(TESTS, "-n", "2", "-W", "ignore", "--erstwhile-report", "--erstwhile-record", "uses.jsonl")
    assert done.returncode == 0
    assert "=\nlib.old -> lib.new\n    test_it.py:2\n3 passed" in done.stdout
    assert _evidence.read(tmp_path / "uses.jsonl").files["test_it.py"].places == {("lib.old", 2, 30)}


def test_fail(run_pytest):
    done = run_pytest(
        TESTS + '    def test_silent(warns_old_name):\n        with warns_old_name("lib.old"): lib.new()',
        "--erstwhile-fail",
    )
    assert done.returncode == 1
    assert "FAILED test_it.py::test_old" in done.stdout
    assert "lib.old did not warn" in done.stdout
    assert "2 failed, 2 passed" in done.stdout


def test_loaded_by_a_conftest(run_pytest, write, python):
    write({"conftest.py": "pytest_plugins = ['erstwhile._pytest_plugin']", "test_it.py": TESTS})
    done = python("-m", "pytest", "--erstwhile-fail", env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert "1 failed, 2 passed" in done.stdout


def test_fail_on_a_use_at_import(run_pytest, write):
    write({"conftest.py": "from lib import old"})
    done = run_pytest("def test_new(): assert True", "--erstwhile-fail")
    assert done.returncode == 1
    assert "conftest.py:1" in done.stdout
