import functools

import pytest
import torch

from tests.tiny_models import tiny_model
from trainer.settings import Settings, resolve
from trainer.trainer import Trainer


@pytest.fixture(scope="session")
def model_of(tmp_path_factory):
    @functools.cache
    def make(architecture, **changes):
        return tiny_model(architecture, tmp_path_factory.mktemp("models"), **changes)

    return make


@pytest.fixture(scope="session")
def trainer_of(model_of):
    """A shared trainer for a tiny model, in float32 so that results can be compared closely."""

    @functools.cache
    def make(architecture, path=None, at_once=None, **settings):
        settings = {"model": str(model_of(architecture)), "device": "cpu", "precision": "float32"} | settings
        return Trainer(resolve(Settings(**settings)), path=path, at_once=at_once)

    return make


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    """Tiny products gain nothing from a second core, and on a busy machine they wait for it."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(autouse=True)
def _own_kernel_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "kernels"))
