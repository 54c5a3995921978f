"""An import goes with the last use that `migrate` takes away, unless something else may need it."""

import json

import pytest

USE, NEW = "print(np.float(1))\n", "print(float(1))\n"
IMPORT = "import numpy as np\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"import os\n\n{IMPORT}\n{USE}", f"import os\n\n{NEW}"),
        (f"{IMPORT}\n\n{USE}{USE}", NEW + NEW),
        (f"import os\n\n{IMPORT}\n\ndef f():\n    {USE}", f"import os\n\n\ndef f():\n    {NEW}"),
        (f'"""About np."""\n{IMPORT}import os\n{USE}', f'"""About np."""\nimport os\n{NEW}'),
        (f"import os, numpy as np, re  # why\n{USE}", f"import os, re  # why\n{NEW}"),
        (f"import numpy as np  # why\n{USE}", f"# why\n{NEW}"),
        (f"def f():\n    {IMPORT}    {USE}def g(np):\n    np.e\n", f"def f():\n    {NEW}def g(np):\n    np.e\n"),
        ("import fractions\nfractions.gcd(1, 2)\n", "import math\nmath.gcd(1, 2)\n"),
        (
            "from django.utils import timezone\nprint(timezone.utc)\n",
            "import datetime\nprint(datetime.timezone.utc)\n",
        ),
        (f"{IMPORT}import numpy\n\n{USE}numpy.int(1)\n", f"{NEW}int(1)\n"),
        (f"{IMPORT}{USE}".replace("\n", "\r\n"), NEW.replace("\n", "\r\n")),
    ],
)
def test_it_goes(project, before, after):
    assert project.write({"a.py": before.encode()}).run("migrate", "--unsafe-fixes", "--target", "django=5.0").code == 0
    assert project.read("a.py") == after


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": IMPORT + USE + "np.e\n"},
        {"a.py": IMPORT + USE + "np.Inf\n"},
        {"a.py": IMPORT + USE + "np.int  # erstwhile: ignore\n"},
        {"a.py": IMPORT + USE + "def f(x: 'np.ndarray'): ...\n"},
        {"a.py": IMPORT + USE + "x = None  # type: np.ndarray\n"},
        {"a.py": IMPORT + USE + "def f():\n    '''\n    >>> np.e\n    '''\n"},
        {"a.py": IMPORT + USE + "__all__ = ['np']\n"},
        {"a.py": IMPORT + USE + "eval('np.e')\n"},
        {"a.py": IMPORT + USE + "frame.query('x > @np.pi')\n"},
        {"a.py": IMPORT + USE + "fit('y ~ np.log(x)')\n"},
        {"a.py": IMPORT + "'no docstring'\n" + USE},
        {"a.py": IMPORT + USE + "print(globals())\n"},
        {"a.py": IMPORT + USE + "del np\n"},
        {"a.py": "import numpy as np  # noqa: F401\n" + USE},
        {"a.py": f"try:\n    {IMPORT}except ImportError:\n    raise SystemExit\n{USE}"},
        {"a.py": "import numpy as numpy\nprint(numpy.float(1))\n"},
        {"a.py": IMPORT + USE, "b.py": "from a import np\n"},
        {"a.py": IMPORT + USE, "b.py": "from a import *\nnp.e\n"},
        {"a.py": IMPORT + USE, "b.py": "from unittest import mock\nmock.patch('a.np')\n"},
        {"a.py": "from b import np\n" + USE, "b.py": IMPORT},
        {"a.py": "import numpy.testing\nprint(numpy.float(1))\n", "b.py": "import numpy\nnumpy.testing\n"},
        {"own/__init__.py": IMPORT + USE},
        {"a.pyx": IMPORT + USE},
    ],
)
def test_it_stays(project, files):
    name, before = next(iter(files.items()))
    project.write(files).run("migrate")
    after = project.read(name)
    assert NEW in after and next(line for line in before.splitlines() if "import " in line) in after


def test_in_a_notebook(project):
    cells = [{"cell_type": "code", "source": source} for source in (f"import os\n{IMPORT}", USE)]
    project.write({"a.ipynb": json.dumps({"cells": cells})}).run("migrate")
    assert [cell["source"] for cell in json.loads(project.read("a.ipynb"))["cells"]] == ["import os\n", NEW]


def test_what_is_left_is_placed_in_the_new_text(project):
    result = project.write({"a.py": f"{IMPORT}\n{USE}import imp\n"}).run("migrate", "--output-format", "json")
    assert [found["line"] for found in result.json["findings"]] == [2]
