"""Under `erstwhile run`, a name is restored only for code that would otherwise fail."""

import sys

import pytest

from erstwhile._run import BOOT_FOLDER

pytestmark = pytest.mark.skipif(sys.version_info < (3, 11), reason="`run` needs Python 3.11")

PRELUDE = "import collections, contextlib, fractions, importlib.util, os, sys, threading, unittest\n"
FILES = {"dependency.py": "from collections import Mapping", "stars.py": "from fractions import *"}
WORKING = {
    "an import": "try: from cgi import escape\nexcept ImportError: from html import escape\nprint(escape('\"'))",
    "attribute with a fallback": "try: collections.Set\nexcept (KeyError, AttributeError): print('none')",
    "a later clause": "try: collections.Set\nexcept KeyError: raise\nexcept AttributeError as e: print(e)",
    "bare except": "try: from time import clock\nexcept: print('none')",
    "except Exception": "def f():\n try: return fractions.gcd(4, 6)\n except Exception: return 'none'\nprint(f())",
    "inside finally and with": (
        "try:\n with open(os.devnull):\n  try: collections.Set\n  finally: pass\nexcept AttributeError: print('none')"
    ),
    "a fallback on some paths": "try: collections.Set\nexcept AttributeError:\n if not os.sep: raise\n print('none')",
    "errors in a variable": (
        "def f(errors):\n try: collections.Set\n except errors: print('none')\nf((AttributeError,))"
    ),
    "suppress": "with contextlib.suppress(\n AttributeError,\n):\n print(collections.Set)",
    "a caller's fallback": "def f(): return collections.Set\ntry: f()\nexcept AttributeError: print('none')",
    "an optional dependency": "try: import dependency\nexcept Exception: print('none')",
    "import_module": "try: importlib.import_module('dependency')\nexcept ImportError: print('none')",
    "a test of absence": "unittest.TestCase().assertRaises(AttributeError, lambda: collections.Set)",
    "probes": (
        "for _ in range(100): found = [hasattr(collections, 'Set'), getattr(threading.Thread(), 'isAlive', None)]\n"
        "print(found, hasattr(os, 'errno'), getattr(fractions, 'g' + 'cd', len([])))"
    ),
    "a moved module": "print(type(os) is type(sys))\ntry: os.errno\nexcept AttributeError: print('none')",
    "a module's own names": "print(vars(sys).get('__getattr__', sys.exit).__module__)",
    "star import": "from math import gcd\nfrom fractions import *\nprint(gcd(4, -6))",
    "star import of a star import": "from math import gcd\nfrom stars import *\nprint(gcd(4, -6))",
    "names after a star import": "from fractions import *\nprint(sorted(globals()))",
    "a test after a star import": "from fractions import *\ntry: gcd\nexcept NameError: print('none')",
    "a mixin has the name": (
        "class Mixin:\n def isAlive(self): return 'own'\nclass T(threading.Thread, Mixin): pass\nprint(T().isAlive())"
    ),
    "what an instance lists": "made = threading.Thread()\nprint([n for n in dir(made) if 'live' in n])",
    "a wrapper's own keyword": "from importlib import resources\nprint(resources.files('json').name)",
    "a keyword with a fallback": (
        "import configparser\ntry: configparser.ConfigParser().read_file(fp=[])\nexcept TypeError: print('none')"
    ),
    "a dropped keyword with a fallback": (
        "import bz2\ntry: bz2.BZ2File(os.devnull, buffering=1)\nexcept TypeError as error: print(error)"
    ),
    "a dropped keyword that is handed on": (
        "import json\nclass Own(json.JSONDecoder):\n"
        " def __init__(self, encoding): super().__init__(); print(encoding)\n"
        "json.loads('1', cls=Own, encoding='ascii')"
    ),
    "what a function says of itself": (
        "import bz2, inspect; init = bz2.BZ2File.__init__\n"
        "print(inspect.signature(init), init.__code__.co_varnames[: init.__code__.co_argcount], init.__defaults__)"
    ),
}
FAILING = {
    "plain": "collections.Set; getattr(collections, 'Set'); import dependency; os.errno",
    "another error's handler": "try: collections.Set\nexcept KeyError: pass",
    "a handler that raises": "try: import dependency\nexcept ImportError as e: raise RuntimeError from e",
    "a handler that exits": "try: import dependency\nexcept ImportError: print('install it'); sys.exit(1)",
    "in the fallback": "try: from collections import Absent\nexcept ImportError: from collections import Set",
    "in else": "try: pass\nexcept AttributeError: pass\nelse: collections.Set",
    "finally": "try: collections.Set\nfinally: pass",
    "with": "with open(os.devnull), contextlib.suppress(KeyError): collections.Set",
    "a main loop": "def f(): collections.Set\nfailed = 0\ntry: f()\nexcept Exception: failed = 1\nsys.exit(failed)",
    "a report": "failed = 0\ntry: collections.Set\nexcept Exception as error: failed = str(error)\nsys.exit(failed)",
    "a caller that tells errors apart": (
        "try: importlib.import_module('dependency')\nexcept ImportError as e:\n if e.name != 'dependency': raise"
    ),
    "unittest's loader": "unittest.main(None, argv=['', 'dependency', '-k', 'x'], exit=False).result.errors and 1 / 0",
    "a patch": "from unittest import mock\nwith mock.patch('fractions.gcd'): pass",
    "an old pickle": "import pickle; pickle.loads(b'ccollections\\nSet\\n.')",
    "star import": "from fractions import *\ndef f(): return gcd(4, -6)\nassert f() == -2",
    "a keyword": "import configparser\nconfigparser.ConfigParser().read_file(fp=[])",
    "a dropped keyword": "import bz2; bz2.BZ2File(os.devnull, buffering=1).close()",
    "a dropped keyword among any others": "import json; assert json.loads('[1]', encoding='ascii') == [1]",
    "a test that asserts which error it has caught": (
        "def f(): collections.Set; raise AttributeError('own')\n"
        "try: f()\nexcept AttributeError as e: unittest.TestCase().assertEqual(str(e), 'own')"
    ),
}


@pytest.fixture
def both(write, python):
    write(FILES)
    return lambda code: [python("-c", PRELUDE + code, env=env) for env in ({}, {"PYTHONPATH": BOOT_FOLDER})]


@pytest.mark.parametrize("code", WORKING.values(), ids=list(WORKING))
def test_working_code_gives_the_same(both, code):
    plain, restored = both(code)
    assert plain.returncode == 0
    assert (restored.returncode, restored.stdout, restored.stderr) == (0, plain.stdout, plain.stderr)


@pytest.mark.parametrize("code", FAILING.values(), ids=list(FAILING))
def test_failing_code_gets_the_name(both, code):
    plain, restored = both(code)
    assert plain.returncode == 1
    assert restored.returncode == 0, restored.stderr
    assert "OldNameWarning" in restored.stderr


def test_only_the_values_that_an_entry_covers_are_restored(write, python):
    read = "def read_csv(path, *, on_bad_lines='error'): return on_bad_lines"
    main = """
        import pandas
        for given in ({'squeeze': False}, {'squeeze': True}, {'squeeze': 0}, {'error_bad_lines': False},
                      {'error_bad_lines': False, 'on_bad_lines': 'skip'}, {}):
            def call(): return pandas.read_csv("a.csv", **given)
            try: print(call())
            except Exception as error: print(type(error).__name__)
    """
    write({"pandas/__init__.py": read, "main.py": main})
    done = python("main.py", env={"PYTHONPATH": BOOT_FOLDER})
    assert done.stdout.split() == ["error", "TypeError", "TypeError", "warn", "TypeError", "error"], done.stderr
