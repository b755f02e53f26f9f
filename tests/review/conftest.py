import pytest

from tests.topics import without_a_model


@pytest.fixture(autouse=True)
def _no_model(request, monkeypatch, tmp_path):
    monkeypatch.setenv("CURATE_CACHE_DIR", str(tmp_path / "cache"))
    if "tiny" not in request.fixturenames:
        without_a_model(monkeypatch, tmp_path / "cache")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A real model with random weights, in place of the stand-in."""
    from tests.tiny_models import tiny_model

    return str(tiny_model("bert", tmp_path_factory.mktemp("model"), layers=1))
