"""How loops are compiled. Callers pass in all memory, so there are no reference counts for threads to fight over."""

import numba

# Called from Python. Numba renews its cache only when the kernel's own file changes, so after editing a helper
# in another file, delete the `__pycache__` folders.
kernel = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)
# Called only from compiled code.
helper = numba.njit(error_model="numpy", _nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
# The same, for a few lines in a hot loop.
inline = numba.njit(error_model="numpy", _nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
