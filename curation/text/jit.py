"""How loops are compiled. Callers pass in all memory, so there are no reference counts for threads to fight over.

Loading a loop imports each module of numba that it drew on, so loops avoid array methods and strings.
"""

import os
import re
import stat
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache

from curation.text.compiling import IS_TRIED, Helper, KernelCompiler

# Casts for compiled code. An unsigned index spares the check for a negative one.
signed: Any = np.int64
unsigned: Any = np.uint64

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (curation[\w.]*) import (\w*)", re.MULTILINE)


def helper(function: Callable[..., Any], **options: Any) -> Any:
    """Called only from compiled code."""
    options |= _OPTIONS | {"no_cpython_wrapper": True}
    return Helper(function, options) if IS_TRIED else numba.njit(**options)(function)


def inline(function: Callable[..., Any]) -> Any:
    """A helper of a few lines in a hot loop."""
    return helper(function, forceinline=True)


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Load machine code without first importing the whole compiler and SciPy, which is a third of start-up."""
        return self._load_overload(sig, target_context)


def kernel(function: Callable[..., Any]) -> Any:
    """Called from Python, without the GIL, and cached on disk."""
    # Numba would keep its cache though a helper in another file had changed. The name is part of its key.
    function.__qualname__ += f"_{version(Path(function.__code__.co_filename)):08x}"
    compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler if IS_TRIED else None, **_OPTIONS)(function)
    compiled._cache = _cache_for(function) or compiled._cache
    return compiled


def _cache_for(function: Callable[..., Any]) -> FunctionCache | None:
    """Beside the source or in the home folder, else in a temporary folder. With none, every run compiles."""
    with suppress(RuntimeError):
        return _QuickCache(function)
    usual = numba.config.CACHE_DIR
    try:
        numba.config.CACHE_DIR = str(_private_folder())
        return _QuickCache(function)
    except (OSError, RuntimeError, AttributeError):  # Windows has no user ids.
        return None
    finally:
        numba.config.CACHE_DIR = usual


def _private_folder() -> Path:
    """What is cached gets run, so nobody else may be able to write it."""
    folder = Path(tempfile.gettempdir(), f"curate-compiled-{os.getuid()}")
    folder.mkdir(stat.S_IRWXU, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode != stat.S_IFDIR | stat.S_IRWXU:
        raise PermissionError(folder)
    return folder


def frozen(value: Any) -> Any:
    """A named tuple of arrays, read-only. Compiled code counts that as another type, and would be compiled for each."""
    if isinstance(value, tuple):
        return type(value)(*map(frozen, value))
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value


def is_cached(compiled: Any) -> bool:
    folder = compiled.stats.cache_path
    return bool(folder) and any(Path(folder).glob(f"*.{compiled.py_func.__qualname__}-*.nbi"))


@cache
def version(path: Path) -> int:
    """A checksum of a module, and of every module of `curation` that it imports from, however indirectly."""
    source = path.read_bytes()
    imported = (_file_of(package.decode(), name.decode()) for package, name in _IMPORT.findall(source))
    return zlib.crc32(source + b"".join(version(file).to_bytes(4) for file in imported if file))


def _file_of(package: str, name: str) -> Path | None:
    place = _ROOT.joinpath(*package.split("."))
    return next(filter(Path.is_file, (place.with_suffix(".py"), place / f"{name}.py")), None)
