"""Is the benchmark in the training data?"""

from curation.leaks.check import leak_check
from curation.leaks.guard import Guard
from curation.leaks.results import Leak, LeakReport

__all__ = ["Guard", "Leak", "LeakReport", "leak_check"]
