"""What the loops do with a stretch of bytes. Numba cannot compile these, so compiler.py has a counterpart of each."""

import zlib


def line_end(text: bytes, start: int) -> int:
    """The offset after the next newline, or 0 if there is none."""
    return text.find(b"\n", start) + 1


def is_same(text: bytes, start: int, end: int, other_start: int, other_end: int) -> bool:
    return end - start == other_end - other_start and text[start:end] == text[other_start:other_end]


def digest(text: bytes, start: int, end: int) -> int:
    """Any hash from 0 to 2**32 - 1."""
    return zlib.crc32(text[start:end])
