"""Old names keep working and warn.

A library lists its renames in `renames.toml`, beside its `__init__.py`, and ends that file with
`erstwhile.install(__name__)`.

PYTEST_DONT_REWRITE: this package is also a pytest plugin, and may have been imported before pytest starts.
"""

from ._notice import OldNameWarning

__all__ = ["OldNameWarning", "install"]


def install(package: str) -> None:
    """Give each entry of the `renames.toml` beside the module `package` its shim.

    No submodule is imported early. An entry that cannot be applied gives a `RuntimeWarning` and is skipped.
    """
    # Imported late: pytest loads this package for its plugin, whether or not anything uses it.
    from ._install import install_package

    install_package(package)
