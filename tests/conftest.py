"""Fixtures for every part's tests."""

import shutil

import pytest


@pytest.fixture
def needs_git():
    if not shutil.which("git"):
        pytest.skip("git is not installed")
