import pytest
import tenacity

from curation.teachers import server
from tests.mock_teacher import mock_teacher


@pytest.fixture(autouse=True)
def _own_cache_and_short_waits(tmp_path, monkeypatch):
    monkeypatch.setenv("CURATE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(server, "BACKOFF", tenacity.wait_none())
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "TYPESAFE_API_KEY", "TYPESAFE_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def mock():
    with mock_teacher() as running:
        yield running
