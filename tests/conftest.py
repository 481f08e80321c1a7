import itertools
import os
from pathlib import Path

import pytest
from hypothesis import settings

_cache_indices = itertools.count()

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Set TEXTNATURE_CACHE to a separate temporary directory for each test."""
    directory = tmp_path_factory.getbasetemp() / f"cache-{next(_cache_indices)}"
    monkeypatch.setenv("TEXTNATURE_CACHE", str(directory))
    return directory


@pytest.fixture(scope="session")
def data():
    """Return the directory of real corpora in TEXTNATURE_DATA, or skip the test."""
    directory = os.environ.get("TEXTNATURE_DATA")
    if not directory or not Path(directory).is_dir():
        pytest.skip("TEXTNATURE_DATA does not name a directory of real corpora")
    return Path(directory)
