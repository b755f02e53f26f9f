"""How loops are compiled. Callers pass in all memory, so there are no reference counts for threads to fight over.

Loading a loop imports each module of numba that it drew on, so loops avoid array methods and strings.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache

# Casts for compiled code. An unsigned index spares the check for a negative one.
signed: Any = np.int64
unsigned: Any = np.uint64

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SOURCES = (
    path.read_bytes() for name in ("text", "leaks") for path in sorted(Path(__file__).parents[1].glob(f"{name}/*.py"))
)
_VERSION = zlib.crc32(b"".join(source for source in _SOURCES if b"text.jit import" in source))

# Called only from compiled code. `inline` is for a few lines in a hot loop.
helper = numba.njit(no_cpython_wrapper=True, **_OPTIONS)
inline = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Load machine code without first importing the whole compiler and SciPy, which is a third of start-up."""
        return self._load_overload(sig, target_context)


def kernel(function: Callable[..., Any]) -> Any:
    """Called from Python, without the GIL, and cached on disk."""
    # Numba would keep its cache though a helper in another file had changed. The name is part of its key.
    function.__qualname__ += f"_{_VERSION:08x}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _QuickCache(function)
    return compiled


def is_cached(compiled: Any) -> bool:
    return any(Path(compiled.stats.cache_path).glob(f"*.{compiled.py_func.__qualname__}-*.nbi"))
