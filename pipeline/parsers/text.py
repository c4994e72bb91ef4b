"""Work on text as Arrow columns. Lines and slices share the buffer of the text that they come from."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NUMBER = r"^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?$"


class Problem(NamedTuple):
    """Something that could not be read."""

    at: int  # a byte offset, or the index of a record
    reason: str


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 survive as \\xNN. No line is added or lost."""
    text = data.decode("utf-8", "backslashreplace")
    return text.replace("\r\n", "\n").replace("\ufeff", "").replace("\0", "")


def line_offsets(buffer: bytes | pa.Buffer) -> np.ndarray:
    """Where each line starts, and where the last one ends."""
    ends = np.flatnonzero(np.frombuffer(buffer, np.uint8) == ord("\n"))
    offsets = np.zeros(len(ends) + 1, np.int32)
    np.add(ends, 1, out=offsets[1:], casting="unsafe")
    return offsets


def between(buffer: bytes | pa.Buffer, offsets: np.ndarray) -> pa.StringArray:
    """The strings between consecutive offsets, without a copy."""
    edges = pa.py_buffer(np.ascontiguousarray(offsets, np.int32))
    return pa.StringArray.from_buffers(len(offsets) - 1, edges, pa.py_buffer(buffer))


def slices(buffer: bytes | pa.Buffer, starts: np.ndarray, ends: np.ndarray) -> pa.StringArray:
    """The strings at ascending, disjoint ranges."""
    if not len(starts):
        return pa.array([], pa.string())
    return between(buffer, np.column_stack([starts, ends]).ravel()).take(np.arange(0, 2 * len(starts), 2))


def offsets_of(strings: pa.StringArray) -> np.ndarray:
    return np.frombuffer(strings.buffers()[1], np.int32, len(strings) + 1, 4 * strings.offset)


def owners(firsts: np.ndarray) -> np.ndarray:
    """For each item, the index of its group. `firsts` has each group's first item: [0, 2, 3] gives [0, 0, 1]."""
    return np.repeat(np.arange(len(firsts) - 1, dtype=np.int32), np.diff(firsts))


def mask_of(booleans: pa.BooleanArray) -> np.ndarray:
    """As a NumPy mask, in which null is False."""
    known = booleans.fill_null(False) if booleans.null_count else booleans
    return np.asarray(known.to_numpy(zero_copy_only=False))


def matches(strings: pa.StringArray, pattern: str) -> np.ndarray:
    return mask_of(pc.match_substring_regex(strings, pattern))


def pick(values: pa.Array, indices: np.ndarray) -> pa.Array:
    """values[indices], null where the index is negative."""
    if not len(values):
        return pa.nulls(len(indices), values.type)
    is_missing = indices < 0
    return values.take(pa.array(indices, mask=is_missing if is_missing.any() else None))


def patch(values: pa.Array, where: np.ndarray, replacements: pa.Array) -> pa.Array:
    """`values` with the items at the indices `where` replaced."""
    if not len(where):
        return values
    order = np.arange(len(values))
    order[where] = len(values) + np.arange(len(where))
    return pa.concat_arrays([values, replacements.cast(values.type)]).take(order)


def numbers(strings: pa.StringArray) -> pa.DoubleArray:
    """Null for whatever is not a decimal number."""
    if not pc.ascii_is_decimal(strings).false_count:
        values = strings.cast(pa.float64())
    else:
        values = pc.if_else(pc.match_substring_regex(strings, NUMBER), strings, None).cast(pa.float64())
    is_finite = pc.is_finite(values)
    return pc.if_else(is_finite, values, None) if is_finite.false_count else values


def whole_numbers(values: np.ndarray, is_valid: np.ndarray, kind: pa.DataType) -> pa.Array:
    """Without their fractions, as a type of integers or times. NumPy takes a fraction of Arrow's time for each call."""
    buffers = np.packbits(is_valid, bitorder="little"), np.where(is_valid, values, 0).astype(f"i{kind.bit_width // 8}")
    return pa.Array.from_buffers(kind, len(values), list(map(pa.py_buffer, buffers)))


def integers(values: pa.DoubleArray, kind: pa.DataType) -> pa.Array:
    """Rounded up, as HTCondor rounds sizes; null for what `kind` cannot hold."""
    reals = values.to_numpy(zero_copy_only=False)  # null becomes NaN
    return whole_numbers(np.ceil(reals), np.abs(reals) < 2.0 ** (kind.bit_width - 1) - 0.5, kind)
