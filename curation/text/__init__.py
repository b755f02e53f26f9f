"""Text as hashed words, whatever its case, markup or disguise, and MinHash signatures of those."""

from curation.text.minhash import shingles, signatures
from curation.text.words import word_hashes

__all__ = ["shingles", "signatures", "word_hashes"]
