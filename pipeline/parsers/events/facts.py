"""Turn events into typed columns. Time stamps stay as written, because their zone and year depend on the whole log."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import markup
from ..scanner.lines import RecordLines, headers_of, lines_of
from ..text import NUMBER, Problem, integers, mask_of, numbers, offsets_of, owners, pick, slices
from . import fields, resource_table
from .resource_table import RESOURCE

SCHEMA = pa.schema([*fields.TYPES.items(), ("resources", pa.list_(RESOURCE))])

# Rotation rewrites the counters in the EventLog's header, so only what identifies the file is kept.
_GLOBAL_HEADER = r"^(Global JobLog:.* sequence=\d+) .*"
_CPU = r"^Usr (?P<a>\d+) (?P<b>\d+:\d+:\d+), Sys (?P<c>\d+) (?P<d>\d+:\d+:\d+)"


class _Found(NamedTuple):
    """The values of one field that one kind of line gave."""

    events: np.ndarray
    indices: np.ndarray  # for each of those events, its value in `values`
    values: pa.StringArray


class Events(NamedTuple):
    table: pa.Table
    problems: list[Problem]  # by row


def _cpu_seconds(usage: pa.StringArray) -> pa.DoubleArray:
    parts = pc.extract_regex(usage, _CPU)
    is_valid = mask_of(parts.is_valid())
    joined = pc.binary_join_element_wise(*parts.filter(is_valid).flatten(), ":")
    values = pc.split_pattern(joined, ":").flatten().cast(pa.float64()).to_numpy().reshape(-1, 8)
    seconds = np.zeros(len(usage))
    seconds[is_valid] = values @ np.array([86400, 3600, 60, 1] * 2)
    return pa.array(seconds, mask=~is_valid)


def _typed(name: str, values: pa.StringArray) -> pa.Array:
    kind = fields.TYPES[name]
    if kind == pa.string():
        return values
    return integers(_cpu_seconds(values) if name.endswith("_cpu_seconds") else numbers(values), kind)


def _match(line: fields.Line, distinct: pa.StringArray) -> tuple[np.ndarray, pa.StructArray]:
    """For each distinct line, its index among the matches or -1; and the matches."""
    test = pc.ends_with(distinct, line.ends) if line.ends else pc.starts_with(distinct, line.starts)
    candidates = np.flatnonzero(mask_of(test))
    groups = pc.extract_regex(distinct.take(candidates), line.pattern)
    index = np.full(len(distinct), -1)
    index[candidates] = np.where(mask_of(groups.is_valid()), np.arange(len(candidates)), -1)
    return index, groups


def _messages(number: int, distinct: pa.StringArray, ids: np.ndarray, events: np.ndarray) -> _Found:
    """The message of each event of one number: its headline, or for a FREE_TEXT event the line after that."""
    at = np.flatnonzero(np.diff(events, prepend=-1))
    if number in fields.FREE_TEXT:
        at = at + 1  # every event has at least its "..." after the headline
    texts = pc.replace_substring_regex(distinct, _GLOBAL_HEADER, r"\1")
    is_empty = pc.match_substring_regex(texts, r"^(?:\.\.\.|Reason unspecified|Code -?\d+ Subcode.*|)$")
    return _Found(events[at], ids[at], pc.if_else(is_empty, None, texts))


def _site_lines(sites: fields.Sites) -> list[fields.Line]:
    """Patterns for the attributes that name a site. A later pattern overrides an earlier, so the preferred is last."""
    value = r' = "(?P<site>[^"]+)"$'
    return [
        fields.Line((number,), f"(?i)^{re.escape(name)}{value}", ends='"')
        for number, names in sites.items()
        for name in reversed(names)
    ]


def _text_facts(texts: pa.StringArray, sites: fields.Sites, lines: RecordLines | None = None) -> Events:
    ids, every_line, firsts = lines or lines_of(texts)
    buffer, headers = texts.buffers()[2], headers_of(texts)
    if not headers.stamp_ends.all():
        raise ValueError("an event has no header")
    event_numbers = headers.event_number.astype(np.int16)
    columns = {name: getattr(headers, name) for name in ("cluster_id", "proc_id", "subproc_id")}
    columns |= {"event_number": event_numbers, "stamp": slices(buffer, headers.stamp_starts, headers.stamp_ends)}

    # The headline is what follows the stamp; from here on it is a line like any other.
    line_ends = offsets_of(texts)[:-1] + np.diff(offsets_of(every_line))[ids[firsts[:-1]]]
    headlines, ids = slices(buffer, headers.stamp_ends, line_ends).dictionary_encode(), ids.copy()
    ids[firsts[:-1]] = len(every_line) + headlines.indices.to_numpy()
    every_line = pa.concat_arrays([every_line, headlines.dictionary])
    line_events = owners(firsts)
    line_numbers = np.repeat(event_numbers, np.diff(firsts))

    found: dict[str, list[_Found]] = defaultdict(list)
    resources, resource_events, unread = [pa.array([], RESOURCE)], [line_events[:0]], []
    for number in np.flatnonzero(np.bincount(event_numbers)).tolist():
        chosen = np.flatnonzero(line_numbers == number)
        events = line_events[chosen]
        coded = pa.array(ids[chosen]).dictionary_encode()
        distinct = pc.ascii_trim_whitespace(every_line.take(coded.dictionary))
        line_ids = coded.indices.to_numpy().astype(np.intp)
        for line in (line for line in (*fields.LINES, *_site_lines(sites)) if number in line.numbers):
            index, groups = _match(line, distinct)
            if groups.null_count == len(groups):
                continue
            hits = np.flatnonzero((index >= 0).take(line_ids))
            for group in groups.type:
                found[group.name].append(_Found(events[hits], index[line_ids[hits]], groups.field(group.name)))
        if number in (*fields.FREE_TEXT, *fields.HEADLINE_TEXT):
            found["message"].append(_messages(number, distinct, line_ids, events))
        if number in fields.ENDINGS:
            items, of_events, bad = resource_table.parse(distinct, line_ids, events)
            resources.append(items)
            resource_events.append(of_events)
            unread += bad.tolist()

    for name, kind in fields.TYPES.items():
        if name in columns:
            continue
        index, values = np.full(len(texts), -1), [pa.array([], kind)]
        for events, at, strings in found[name]:
            index[events[::-1]] = at[::-1] + sum(map(len, values))  # reversed, so the first line wins
            values.append(_typed(name, strings))
        columns[name] = pick(pa.concat_arrays(values), index)
    columns["resources"] = resource_table.grouped(
        pa.concat_arrays(resources), np.concatenate(resource_events), len(texts)
    )
    problems = [Problem(event, "a row of the resource table fits no columns; its values are NULL") for event in unread]
    return Events(pa.table(columns, SCHEMA), problems)


def _scalar(value: Any) -> str | None:
    if value is None or isinstance(value, list | dict):
        return None
    return str(int(value) if isinstance(value, bool) else value).strip().partition("\n")[0]


def _markup_resources(ad: dict[str, str | None]) -> list[dict[str, Any]]:
    def number(name: str) -> float | None:
        text = ad.get(name) or ""
        return float(text) if re.match(NUMBER, text) else None

    # A resource is not marked as one, so every number that is not a known field is taken for a resource.
    known = {key for entry in fields.KEYS for key in entry.keys} | {"eventtypenumber", "node", "currenttime"}
    known |= {"terminatednormally", "terminatedandrequeued", "checkpointed", "reasoncode", "reasonsubcode"}
    names = {
        re.sub(r"^request|(?:average)?usage$", "", key)
        for key in ad
        if number(key) is not None and (key not in known or key == "memoryusage")
    }
    return [
        {
            "resource": name,
            "used": number(f"{name}averageusage" if f"{name}averageusage" in ad else f"{name}usage"),
            "requested": number(f"request{name}"),
            "allocated": number(name),
            "assigned": ad.get(f"assigned{name}"),
        }
        for name in sorted(names - {*resource_table.DURATIONS, "slotid", "dslotid"})
    ]


def _markup_row(text: str, sites: fields.Sites) -> dict[str, Any]:
    whole = markup.read(text)
    ad = {name.lower(): _scalar(value) for name, value in whole.items()}
    number = int(ad.get("eventtypenumber") or "no EventTypeNumber")
    row: dict[str, Any] = {"event_number": str(number)}
    for entry in fields.KEYS:
        if not entry.numbers or number in entry.numbers:
            row[entry.field] = next((ad[key] for key in entry.keys if ad.get(key)), None)
    for name in ("cluster_id", "proc_id", "subproc_id"):
        row[name] = row[name] or ("0" if name == "subproc_id" else "-1")  # HTCondor omits a negative id
    notes = ad.get("lognotes") or ad.get("skipeventlognotes") or ""
    if node := re.match(r'DAG Node: *(.+)|\[.*DAGNodeName *= *"([^"]*)"', notes):
        row["node"] = node[1] or node[2] if "node" in row else None
    if number == 8 and row["message"]:
        row["message"] = re.sub(_GLOBAL_HEADER, r"\1", row["message"])
    if number in sites:
        of_slot = whole.get("ExecuteProps")
        quoted = ad | {
            name.lower(): _scalar(own) for name, own in (of_slot if isinstance(of_slot, dict) else {}).items()
        }
        row["site"] = next(filter(None, (quoted.get(name.lower()) for name in sites[number])), None)
    if number == 1 and isinstance(of_slot := whole.get("ExecuteProps"), dict):
        devices = (own for name, own in of_slot.items() if name.startswith("GPUs_") and isinstance(own, dict))
        row["gpu_model"] = next(filter(None, (_scalar(own.get("DeviceName")) for own in devices)), None)
    if number == 40:
        row["message"] = fields.TRANSFER_STAGES.get(ad.get("type") or "")
    if row.get("message") == "Reason unspecified":
        row["message"] = None
    if number in fields.ENDINGS:
        row["resources"] = _markup_resources(ad) or None
    return row


def _markup_facts(texts: list[str], sites: fields.Sites) -> Events:
    rows: list[dict[str, Any]] = []
    problems = []
    for index, text in enumerate(texts):
        try:
            rows.append(_markup_row(text, sites))
        except ValueError as error:
            rows.append({})
            problems.append(Problem(index, f"unreadable event: {error}"))
    columns = {name: _typed(name, pa.array([row.get(name) for row in rows], pa.string())) for name in fields.TYPES}
    columns["resources"] = [row.get("resources") for row in rows]
    return Events(pa.table(columns, SCHEMA), problems)


def extract(texts: pa.StringArray, sites: fields.Sites, lines: RecordLines | None = None) -> Events:
    """One row per text, in order; an unreadable event has no number."""
    is_markup = mask_of(pc.or_(pc.starts_with(texts, "<"), pc.starts_with(texts, "{")))
    if not is_markup.any():
        return _text_facts(texts, sites, lines)
    rows = np.flatnonzero(is_markup)
    table, problems = _markup_facts(texts.take(rows).to_pylist(), sites)
    if not is_markup.all():
        others, more = _text_facts(texts.filter(~is_markup), sites)
        problems += [Problem(len(rows) + row, why) for row, why in more]
        rows = np.concatenate([rows, np.flatnonzero(~is_markup)])
        table = pa.concat_tables([table, others]).take(np.argsort(rows))
    return Events(table, [Problem(int(rows[row]), why) for row, why in problems])
