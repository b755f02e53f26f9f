import numpy as np
import pytest

from curation.embeddings import neighbours, spool
from curation.embeddings.store import Embeddings
from sources.errors import CurateError


def test_a_second_run_loads_no_model_and_a_text_does_not_depend_on_its_batch(tiny, monkeypatch):
    from trainer.embed import Embedder

    texts = ["red box", "", "the blue door " * 500, "red box", "green table"]
    first = Embeddings(tiny).of(texts)
    assert first[2] @ Embedder(tiny).embed(texts[2:3])[0] == pytest.approx(1, abs=0.01)
    monkeypatch.setattr(Embedder, "__init__", None)
    assert np.array_equal(Embeddings(tiny).of(texts[::-1]), first[::-1])


def test_a_damaged_cache_is_named(tmp_path):
    Embeddings().of(["a"])
    (file,) = tmp_path.glob("cache/*/*.sqlite")
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(CurateError, match=file.name):
        Embeddings().of(["a"])


def test_the_index_finds_what_exact_search_does_and_is_kept(monkeypatch, tmp_path):
    from tests.topics import rows

    vectors = Embeddings().of([row["text"] for row in rows(1700)])
    exact = neighbours.nearest(vectors[:200], vectors, 5)
    monkeypatch.setattr(neighbours, "MOST_EXACT", 100)
    found = neighbours.nearest(vectors[:200], vectors, 5)
    assert np.mean([len(set(a) & set(b)) for a, b in zip(exact, found, strict=True)]) > 4.5
    (file,) = tmp_path.glob("cache/*/*.faiss")
    with monkeypatch.context() as patch:
        patch.setattr(neighbours.faiss, "index_factory", None)
        assert np.array_equal(neighbours.nearest(vectors[:200], vectors, 5), found)
    file.write_bytes(b"damaged")
    assert np.array_equal(neighbours.nearest(vectors[:200], vectors, 5), found)


def test_a_spool_is_a_list_on_both_sides_of_its_limit(monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY", 3)
    held = spool.Spool(range(6))
    assert held[4] == 4
    held.append("last")
    assert (list(held), len(held)) == ([*range(6), "last"], 7)
