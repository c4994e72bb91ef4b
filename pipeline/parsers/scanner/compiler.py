"""Compile the loops with Numba, and keep the machine code for later commands."""

import os
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import xxhash
from numba import types
from numba.extending import overload, register_jitable

from . import loops, primitives

# The loops allocate nothing, so they need not count references (_nrt), which would take most of their time.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
_HELPER = _OPTIONS | {"forceinline": True}

_memchr = types.ExternalFunction("memchr", types.intp(types.uintp, types.intc, types.uintp))
_memcmp = types.ExternalFunction("memcmp", types.intc(types.uintp, types.uintp, types.uintp))


# The C library is given only slices, which cannot reach beyond their array.
@overload(primitives.line_end, jit_options=_HELPER)
def _line_end(text: Any, start: Any) -> Callable[..., int]:
    def compiled(text: Any, start: Any) -> int:
        rest = text[start:]
        found = _memchr(rest.ctypes.data, 10, len(rest))
        return found - numba.intp(text.ctypes.data) + 1 if found else 0

    return compiled


@overload(primitives.is_same, jit_options=_HELPER)
def _is_same(text: Any, start: Any, end: Any, other_start: Any, other_end: Any) -> Callable[..., bool]:
    def compiled(text: Any, start: Any, end: Any, other_start: Any, other_end: Any) -> bool:
        one, other = text[start:end], text[other_start:other_end]
        return len(one) == len(other) and _memcmp(one.ctypes.data, other.ctypes.data, len(one)) == 0

    return compiled


@overload(primitives.digest, jit_options=_HELPER)
def _digest(text: Any, start: Any, end: Any) -> Callable[..., int]:
    def compiled(text: Any, start: Any, end: Any) -> int:
        mixed = 0
        for byte in text[start:end]:
            mixed = mixed * 33 + byte
        return (mixed * 0x2545F4914F6CDD1D >> 32) & 0xFFFFFFFF

    return compiled


for _helper in (loops.after_byte, loops.after_digits, loops.after_stamp, loops.value_of):
    register_jitable(**_HELPER)(_helper)


def _cache_folder() -> Path:
    """Numba itself notices neither a change to another file than the loop's, nor that bounds are to be checked."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    version = xxhash.xxh3_64_hexdigest(sources + repr(numba.config.BOUNDSCHECK).encode())
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "condorlake-scanner", version)


@cache
def compiled(loop: Callable[..., Any], signature: tuple[Any, ...]) -> Callable[..., Any]:
    numba.config.CACHE_DIR = str(folder := _cache_folder())
    try:
        return numba.njit(signature, cache=True, **_OPTIONS)(loop)
    except Exception:  # a cache that is damaged, or cannot be written, fails in many ways
        shutil.rmtree(folder, ignore_errors=True)
        return numba.njit(signature, **_OPTIONS)(loop)


def run(loop: Callable[..., Any], *arrays: Any) -> Any:
    return compiled(loop, tuple(map(numba.typeof, arrays)))(*arrays)
