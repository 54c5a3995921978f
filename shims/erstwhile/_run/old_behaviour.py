"""Old behaviour, for the packs' entries whose replacement differs or takes other arguments.

An `unsafe` entry is restored only if it is here. Each function imports what it needs when it is called.
"""

from __future__ import annotations

import os
import time

from .._entry import Entry
from .._paths import import_module
from .._typing import Any, Callable, Mapping, NamedTuple

# NumPy 2 made these modules private. Its public names are elsewhere, but the modules still exist whole.
_HIDDEN_IN_LIB = "arraypad arraysetops function_base histograms index_tricks nanfunctions polynomial shape_base"
_MODULES = {
    f"numpy.lib.{name}": f"numpy.lib._{name}_impl"
    for name in [*_HIDDEN_IN_LIB.split(), "twodim_base", "type_check", "ufunclike"]
} | {"numpy.fft.helper": "numpy.fft._helper", "numpy.linalg.linalg": "numpy.linalg._linalg"}


def amend(entry: Entry) -> Entry:
    if entry.kind == "module" and entry.old in _MODULES:
        advice = f"That module is private: take its public names from {entry.new}."
        return entry._replace(new=_MODULES[entry.old], unsafe="", reason=advice)
    return entry


class ArgSpec(NamedTuple):
    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[object, ...] | None


def getargspec(func: Callable[..., object]) -> ArgSpec:
    full = import_module("inspect").getfullargspec(func)
    if full.kwonlyargs or full.annotations:
        raise ValueError("getargspec cannot describe keyword-only parameters or annotations; use getfullargspec")
    return ArgSpec(full.args, full.varargs, full.varkw, full.defaults)


def gcd(a: Any, b: Any) -> Any:
    """The result has the sign of `b`, or of `a` where `b` is zero."""
    while b and (remainder := a % b):
        a, b = b, remainder
    return b or a


def escape(s: str, quote: object = None) -> str:
    escaped: str = import_module("html").escape(s, quote=False)
    return escaped.replace('"', "&quot;") if quote else escaped


def popen(cmd: str, mode: str = "r", bufsize: int = -1) -> Any:
    return os.popen(cmd, mode, bufsize)


def find_loader(fullname: str) -> object:
    if fullname.startswith("."):
        raise ImportError(f"a relative name such as {fullname!r} has no loader")
    try:
        spec = import_module("importlib.util").find_spec(fullname)
    except (AttributeError, TypeError, ValueError) as error:
        raise ImportError(f"cannot find the loader of {fullname!r}: {error}") from error
    return spec and spec.loader


def readfp(self: Any, fp: object, filename: str | None = None) -> None:
    self.read_file(fp, source=filename)


def assert_dict_contains_subset(
    self: Any, subset: Mapping[Any, Any], dictionary: Mapping[Any, Any], msg: str | None = None
) -> None:
    faults = [
        f"{key!r} is {dictionary[key]!r}, not {value!r}" if key in dictionary else f"{key!r} is missing"
        for key, value in subset.items()
        if key not in dictionary or value != dictionary[key]
    ]
    if faults:
        self.fail(self._formatMessage(msg, "; ".join(faults)))


def _by_name(first: str, second: str) -> int:
    return (first > second) - (first < second)


def _test_loader(prefix: str, compare: object, suite: object) -> Any:
    loader = import_module("unittest").TestLoader()
    loader.testMethodPrefix, loader.sortTestMethodsUsing = prefix, compare
    loader.suiteClass = suite or loader.suiteClass
    return loader


def make_suite(testCaseClass: type, prefix: str = "test", sortUsing: object = _by_name, suiteClass: Any = None) -> Any:
    return _test_loader(prefix, sortUsing, suiteClass).loadTestsFromTestCase(testCaseClass)


def find_test_cases(module: object, prefix: str = "test", sortUsing: object = _by_name, suiteClass: Any = None) -> Any:
    return _test_loader(prefix, sortUsing, suiteClass).loadTestsFromModule(module)


def alen(a: Any) -> int:
    try:
        return len(a)
    except TypeError:
        return len(import_module("numpy").array(a, ndmin=1))


def asfarray(a: object, dtype: object = float) -> Any:
    numpy = import_module("numpy")
    return numpy.asarray(a, dtype=dtype if numpy.issubdtype(dtype, numpy.inexact) else float)


def issubclass_(arg1: Any, arg2: Any) -> bool:
    try:
        return issubclass(arg1, arg2)
    except TypeError:
        return False


def issubsctype(arg1: object, arg2: object) -> bool:
    return issubclass(_scalar_type(arg1), _scalar_type(arg2))


def _scalar_type(described: Any) -> type:
    numpy = import_module("numpy")
    if isinstance(described, type) and issubclass(described, numpy.generic):
        return described
    found: type = (described.dtype if isinstance(described, numpy.ndarray) else numpy.dtype(described)).type
    return found


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "cgi.escape": escape,
    "configparser.RawConfigParser.readfp": readfp,
    "fractions.gcd": gcd,
    "inspect.getargspec": getargspec,
    "pkgutil.find_loader": find_loader,
    "platform.popen": popen,
    "time.clock": time.perf_counter if os.name == "nt" else time.process_time,
    "unittest.TestCase.assertDictContainsSubset": assert_dict_contains_subset,
    "unittest.findTestCases": find_test_cases,
    "unittest.makeSuite": make_suite,
    "numpy.alen": alen,
    "numpy.asfarray": asfarray,
    "numpy.issubclass_": issubclass_,
    "numpy.issubsctype": issubsctype,
}
