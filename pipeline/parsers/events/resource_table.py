"""The Usage / Request / Allocated table of evict and terminate events."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..text import NUMBER, mask_of, matches, numbers, patch

RESOURCE = pa.struct(
    [
        ("resource", pa.string()),
        ("used", pa.float64()),
        ("requested", pa.float64()),
        ("allocated", pa.float64()),
        ("assigned", pa.string()),
    ]
)
DURATIONS = ("timeexecute", "timeslotbusy")
_COLUMNS = ("Usage", "Request", "Allocated")


def grouped(items: pa.StructArray, rows: np.ndarray, count: int) -> pa.ListArray:
    """For each of `count` rows, the list of the items that belong to it; null where there are none."""
    order = np.argsort(rows, kind="stable")
    offsets = np.searchsorted(rows[order], np.arange(count + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, items.take(order), mask=pa.array(np.diff(offsets) == 0))


def _numbers_by_spacing(cells: str) -> list[float | None]:
    """Read a row that is not aligned with its header. That is unambiguous only if it has all three numbers."""
    words = cells.split()[:3]
    is_whole = len(words) == 3 and all(re.match(NUMBER, word) for word in words)
    return [float(word) if is_whole else None for word in (*words, "", "", "")[:3]]


def _parse_rows(header: str, rows: pa.StringArray) -> tuple[pa.StructArray, np.ndarray]:
    """Parse the rows under one header, and say which could not be read. Cells go by position, as any can be blank."""
    titles = header.partition(":")[2]
    halves = pc.split_pattern(rows, ":", max_splits=1)
    labels = pc.list_element(halves, 0).dictionary_encode()
    names = pc.ascii_lower(pc.replace_substring_regex(labels.dictionary, r"\s|\(.*", "")).take(labels.indices)
    cells = pc.list_element(halves, 1)

    columns, left = [], 0
    is_misfit = np.zeros(len(rows), bool)
    for title in _COLUMNS:
        right = max(titles.find(title) + len(title), left) if title in titles else left
        text = pc.ascii_trim_whitespace(pc.utf8_slice_codeunits(cells, left, right))
        columns.append(numbers(pc.if_else(pc.equal(text, ""), None, text)))
        is_misfit |= mask_of(pc.not_equal(text, "")) & mask_of(columns[-1].is_null())
        if right > left:
            is_misfit |= mask_of(pc.ascii_is_alnum(pc.utf8_slice_codeunits(cells, right, right + 1)))
        left = right
    assigned = pc.ascii_trim(pc.utf8_slice_codeunits(cells, left), ' \t"')
    assigned = pc.if_else(pc.or_(pc.equal(assigned, ""), is_misfit), None, assigned)

    misfits = np.flatnonzero(is_misfit)
    rescued = [_numbers_by_spacing(text) for text in cells.take(misfits).to_pylist()]
    columns = [
        patch(column, misfits, pa.array([row[at] for row in rescued], pa.float64()))
        for at, column in enumerate(columns)
    ]
    is_misfit[misfits] = [row[0] is None for row in rescued]
    return pa.StructArray.from_arrays([names, *columns, assigned], fields=list(RESOURCE)), is_misfit


def parse(
    distinct: pa.StringArray, line_ids: np.ndarray, events: np.ndarray
) -> tuple[pa.StructArray, np.ndarray, np.ndarray]:
    """Find the tables in events' lines. Returns their rows, the event of each row, and the events with a bad row.

    Line i is the trimmed text distinct[line_ids[i]], and belongs to events[i].
    """
    is_header = mask_of(pc.starts_with(distinct, "Partitionable Resources"))
    is_row = matches(distinct, r"^[A-Za-z_]\w*(?: \(\w+\))? +:(?: |$)") & ~is_header
    is_row &= ~mask_of(pc.starts_with(distinct, "TimeExecute")) & ~mask_of(pc.starts_with(distinct, "TimeSlot"))
    header_at = np.maximum.accumulate(np.where(is_header[line_ids], np.arange(len(line_ids)), -1))
    rows = np.flatnonzero(is_row[line_ids] & (header_at >= 0) & (events[header_at] == events))

    headers = line_ids[header_at[rows]]
    items, owners, unread = [pa.array([], RESOURCE)], [rows[:0]], [rows[:0]]
    for header in np.unique(headers):
        under = rows[headers == header]
        coded = pa.array(line_ids[under]).dictionary_encode()
        table, is_unread = _parse_rows(distinct[header].as_py(), distinct.take(coded.dictionary))
        items.append(table.take(coded.indices))
        owners.append(events[under])
        unread.append(events[under[is_unread[coded.indices.to_numpy()]]])
    return pa.concat_arrays(items), np.concatenate(owners), np.unique(np.concatenate(unread))
