"""PyInstaller finds this file by its name."""

from erstwhile_shims._pyinstaller import add_manifests as hook  # type: ignore[import-not-found]  # noqa: F401
