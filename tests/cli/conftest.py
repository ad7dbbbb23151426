import pytest
from command import Pairs


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def many():
    """Enough for several chunks of input, and more output than a pipe holds."""
    return Pairs(12_000)


@pytest.fixture(scope="session")
def few():
    return Pairs(20)
