"""Checks that the shims reach the library's users: how they are imported, and all that is generated for them."""

from __future__ import annotations

from collections.abc import Iterator

from erstwhile._entry import Manifest

from ..._dotted import top
from ..._errors import UsageError
from ..api import Api
from ..derived import refreshed
from ..generating.plan import declare, has_declarations, is_typed
from ..install_call import install_call
from ..install_line import CALL, FULL_IMPORT, LIGHT_IMPORT
from ..library import Package
from ..metadata import Needs
from ..package_files import read_package
from ..vendoring import OLDEST_PYTHON
from .faults import Fault, fault_at


def check_install(api: Api, package: Package, manifest: Manifest, needs: Needs) -> Iterator[Fault]:
    if not (install := install_call(api, package)):
        if any(entry.has_shim for entry in manifest.entries):
            yield Fault(
                package.top_file, 1, f"old names will not work: end this file with `{FULL_IMPORT}` and `{CALL}`"
            )
        return
    is_whole_toolkit = top(install.target or install.path) == "erstwhile"
    if needs.allows_python_before(OLDEST_PYTHON):
        yield Fault(
            package.top_file, 1, f"the shims need Python 3.{OLDEST_PYTHON}, and the project allows {needs.python}"
        )
    elif is_whole_toolkit and needs.allows_python_before(OLDEST_PYTHON + 1):
        cure = f"depend on erstwhile-shims and write `{LIGHT_IMPORT}`, or run `erstwhile vendor`"
        yield Fault(package.top_file, 1, f"erstwhile needs Python 3.11, and the project allows {needs.python}; {cure}")
    elif is_whole_toolkit and "erstwhile-shims" in needs.distributions and "erstwhile" not in needs.distributions:
        yield Fault(package.top_file, 1, f"the project depends on erstwhile-shims, so write `{LIGHT_IMPORT}`")


def check_generated(package: Package, manifest: Manifest) -> Iterator[Fault]:
    files = read_package(package)
    try:
        generated = refreshed(package, files)
    except UsageError:
        return  # A file cannot be read, which is reported by itself.
    # A copy of the shims from another release works as it is, while it has every kind that the manifest needs.
    for path, data in generated.files.items():
        if not path.is_relative_to(package.vendored):
            # A copy from an earlier release needs no compiled manifest.
            is_due = path in files or path.suffix == ".pyi"
            yield Fault(path, 1, "its generated code is out of date; run `erstwhile generate`", proved=is_due)
        elif path not in files and data is not None and path.parent.name == "_kinds" and path.stem in _kinds(manifest):
            yield Fault(package.vendored, 1, f"this copy lacks the shim `{path.stem}`; run `erstwhile vendor`")
    for entry, reason in generated.undeclared:
        yield fault_at(manifest, entry, f"it is not declared for type checkers: {reason}", proved=False)


def lacks_declarations(package: Package) -> bool:
    """Whether a typed library has old names, and has never had them declared."""
    files = read_package(package)
    try:
        return is_typed(package) and not has_declarations(package, files) and bool(declare(package, files).files)
    except UsageError:
        return False


def _kinds(manifest: Manifest) -> set[str]:
    return {entry.kind for entry in manifest.entries if entry.has_shim}
