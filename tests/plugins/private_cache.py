"""Keep every test, and every command that one runs, out of the user's own cache."""

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROTLOG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """For a test that installs databases, which other tests must not find."""
    monkeypatch.setenv("PROTLOG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
