"""Keep compiled kernels on disk.

Numba's own cache will not do. It misses a change to a constant or a kernel in another file, loads damaged
machine code unchecked, and fails at import if it finds no writable folder.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, serialize

from . import caches

_CONSTANTS = int, float, complex, str, tuple, np.generic


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """One file for each signature of a kernel, named by a digest of everything that was compiled into it."""

    def __init__(self, function: Callable[..., Any], options: object) -> None:
        self._function, self._options = function, options

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel, or None if Numba must compile it."""
        context.refresh()
        data = caches.load(self._path(signature, context))
        return data and compiler.CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store a kernel that Numba has just compiled."""
        if not compiled.library.has_dynamic_globals:  # Those are addresses in this process.
            caches.save(self._path(signature, compiled.target_context), serialize.dumps(compiled._reduce()))

    def _path(self, signature: Any, context: Any) -> Path:
        toolchain = sys.version_info[:2], numba.__version__, np.__version__, context.codegen().magic_tuple()
        recipe = repr((toolchain, self._options, signature, _ingredients(self._function)))
        name = f"{self._function.__name__}-{hashlib.sha256(recipe.encode()).hexdigest()[:24]}"
        return caches.cache_folder() / "kernels" / name


def _ingredients(function: Callable[..., Any]) -> list[object]:
    """A kernel's source, with the constants and the other kernels that it names."""
    found: list[object] = [function.__module__, inspect.getsource(function)]
    code = function.__code__
    names = sorted(
        {name for each in (code, *filter(inspect.iscode, code.co_consts)) for name in each.co_names}
    )
    scopes = [function.__globals__]
    scopes += [vars(value) for name in names if inspect.ismodule(value := function.__globals__.get(name))]
    named = [(name, scope[name]) for scope in scopes for name in names if name in scope]
    enclosed = zip(code.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()), strict=True)
    for name, value in (*named, *enclosed):
        if hasattr(value, "py_func") and value.py_func is not function:
            found.append(_ingredients(value.py_func))
        elif isinstance(value, type) and issubclass(value, tuple):
            found.append((name, getattr(value, "_fields", ())))
        elif isinstance(value, np.ndarray):
            found.append((name, value.shape, value.tobytes()))
        elif isinstance(value, _CONSTANTS):
            found.append((name, value))
    return found
