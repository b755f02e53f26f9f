"""Text as hashed words, whatever its case, markup or disguise, and MinHash signatures of those."""

from curation.text.words import word_hashes

__all__ = ["word_hashes"]
