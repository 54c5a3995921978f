"""PyInstaller finds this file by its name."""

from erstwhile._pyinstaller import add_manifests as hook  # noqa: F401
