"""Texts as a model of labels sees them: what they mean, and which words they use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

# A sentence vector hardly tells "who" from "where", or "was" from "was not". Counts of words and word pairs do.
_WORD_SHARE = 0.35
_COMMON_TERMS, _SKETCH_WIDTH, _CHARACTERS_READ = 2000, 256, 1500
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han, where a character stands for a word.
_TERM = rf"[^\W{_UNSPACED}]+|\S"


@dataclass(frozen=True)
class Features:
    """One row a text, each of unit length."""

    meaning: np.ndarray  # The sentence vector less the mean of them all, so that what every row shares is gone.
    words: sparse.csr_array  # TF-IDF of the commonest words and word pairs.
    blend: np.ndarray  # The meaning beside a sketch of all the words. Its dot products say how alike two rows are.


def features_of(texts: Sequence[str], vectors: np.ndarray) -> Features:
    meaning = centred(vectors)
    vectorizer = TfidfVectorizer(token_pattern=_TERM, ngram_range=(1, 2), sublinear_tf=True, dtype=np.float32)
    # The mark makes a pair with the first word, which often settles what kind of text it is.
    terms = sparse.csr_array(vectorizer.fit_transform("^ " + text[:_CHARACTERS_READ] for text in texts))
    rows_with = np.bincount(terms.indices, minlength=terms.shape[1])
    shared = np.argsort(-rows_with, kind="stable")[: max(1, np.count_nonzero(rows_with > 1))]
    terms = terms[:, shared]
    blend = np.hstack([meaning * (1 - _WORD_SHARE) ** 0.5, _sketch(terms) * _WORD_SHARE**0.5])
    return Features(meaning, sparse.csr_array(normalize(terms[:, :_COMMON_TERMS])), blend)


def centred(vectors: np.ndarray) -> np.ndarray:
    return normalize(vectors - vectors.mean(axis=0), copy=False)


def _sketch(terms: sparse.csr_array) -> np.ndarray:
    """A count sketch, which keeps dot products. Terms come commonest first, so the commonest never collide."""
    count = terms.shape[1]
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), count)
    folding = sparse.csr_array((signs, np.arange(count) % _SKETCH_WIDTH, np.arange(count + 1)), (count, _SKETCH_WIDTH))
    return normalize((terms @ folding).toarray(), copy=False)
