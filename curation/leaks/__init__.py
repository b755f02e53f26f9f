"""Is the benchmark in the training data?"""

from curation.leaks.guard import Guard

__all__ = ["Guard"]
