"""Sort ads into jobs, attempts, queue entries, slots and schedds, and read each kind's columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import ad_fields
from .ad_columns import Ads
from .ad_lines import BANNER
from .resource_table import RESOURCE, grouped
from .text import Problem, mask_of, matches, numbers

_STANDARD = ("cpus", "memory", "disk", "gpus")
_SLOT_RESOURCE = pa.struct(
    [("resource", pa.string())]
    + [(name, pa.float64()) for name in ("amount", "slot_total", "detected")]
    + [("assigned", pa.string())]
)


@dataclass(frozen=True)
class Choices:
    """What the settings decide. `Settings.choices` gives the two fields."""

    labels: dict[str, tuple[str, ...]]  # site, job_type and so on: attributes in order of preference
    promoted: Mapping[str, tuple[str, str]]  # column: type and attribute


def _read(ads: Ads, kind: str, *attributes: str) -> pa.Array:
    read = getattr(ads, "number" if kind == "real" else kind)
    present = [name.lower() for name in attributes if name.lower() in ads.names] or [attributes[0].lower()]
    return pc.coalesce(*map(read, present)) if len(present) > 1 else read(present[0])


def _label(ads: Ads, attributes: tuple[str, ...]) -> pa.StringArray:
    column = pa.nulls(ads.count, pa.string())
    for name in (name.lower() for name in attributes):
        if name in ads.names and column.null_count:
            coded = ads.text(name).dictionary_encode()
            convert = ad_fields.LABELS.get(name, str.strip)
            labels = [convert(value) or None for value in coded.dictionary.to_pylist()]
            column = pc.coalesce(column, pa.array(labels, pa.string()).take(coded.indices))
    return column


def _lists(ads: Ads, kind: pa.StructType, items: dict[str, list[pa.Array]], shown: list[np.ndarray]) -> pa.Array:
    """For each ad, a struct for each resource that `shown` marks on it."""
    rows = [np.flatnonzero(mask) for mask in shown]
    structs = [
        pa.StructArray.from_arrays([pa.repeat(name, ads.count), *columns], fields=list(kind)).take(chosen)
        for (name, columns), chosen in zip(items.items(), rows, strict=True)
    ]
    return grouped(pa.concat_arrays([pa.array([], kind), *structs]), np.concatenate([[], *rows]), ads.count)


def _other_resources(ads: Ads) -> pa.Array:
    """Custom resources. Any Request<Name> that is a positive number asks for one."""
    pattern = re.compile(r"request_?(?!ed)(\w+?)(?<!_raw)|(\w+)provisioned|(gpusmemory)usage")
    names = {found[found.lastindex or 0] for name in ads.names if (found := pattern.fullmatch(name))}
    items, shown = {}, []
    for name in sorted(names - {*_STANDARD, "virtualmemory"}):
        request = f"request{name}"
        is_known = f"{name}provisioned" in ads.names
        columns = [
            _read(ads, "real", f"{name}averageusage", f"{name}usage"),
            ads.number(request) if is_known else numbers(ads.written(request)),
            ads.number(f"{name}provisioned"),
        ]
        items[name] = [*columns, ads.text(f"assigned{name}")]
        shown.append(mask_of(pc.greater(pc.max_element_wise(*columns), 0)))
    return _lists(ads, RESOURCE, items, shown)


def _slot_resources(ads: Ads) -> pa.Array:
    listed = pc.ascii_lower(ads.text("machineresources").fill_null("Cpus Memory Disk GPUs"))
    names = {name for text in listed.unique().to_pylist() for name in re.findall(r"\w+", text, re.ASCII)}
    items, shown = {}, []
    for name in sorted(names):
        columns = [ads.number(attribute) for attribute in (name, f"totalslot{name}", f"detected{name}")]
        items[name] = [*columns, ads.text(f"assigned{name}")]
        shown.append(matches(listed, rf"\b{name}\b") & mask_of(pc.coalesce(*columns[:2]).is_valid()))
    return _lists(ads, _SLOT_RESOURCE, items, shown)


def _columns(ads: Ads, kind: str, choices: Choices) -> dict[str, pa.Array]:
    columns = {
        name: _label(ads, choices.labels[name]) if name in choices.labels else _read(ads, *ad_fields.FIELDS[name])
        for name in ad_fields.COLUMNS[kind]
        if name != "universe"
    }
    if kind in ("jobs", "queue"):
        columns["universe"] = _label(ads, ("JobUniverse",))
        columns["other_resources"] = _other_resources(ads)
        columns["is_memory_request_derived"] = pa.array(matches(ads.written("requestmemory"), "(?i)usage"))
    if kind == "jobs":
        columns["attributes"] = pa.array(ads.line_counts - ads.has(BANNER))
    if kind == "runs":
        columns["is_epoch"] = pa.array(ads.has("epochwritedate") | matches(ads.written(BANNER), "RunInstanceId"))
        written = pc.extract_regex(ads.written(BANNER), r"CurrentTime *= *(?P<at>\d{9,10})\b").flatten()[0]
        columns["banner_time"] = written.cast(pa.int64()).cast(pa.timestamp("s", "UTC"))
    if kind == "slots":
        columns["resources"] = _slot_resources(ads)
    elif kind != "schedds":
        columns |= {name: _read(ads, *how) for name, how in choices.promoted.items()}
    return columns


def _kinds(ads: Ads, is_history: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Which ads are of each kind, and which are of none that we know."""
    my_type = pc.ascii_lower(ads.text("mytype")).fill_null("")
    banner = ads.written(BANNER)
    has_job_id = mask_of(ads.integer("clusterid").is_valid())
    is_slot = matches(my_type, "^(machine|slot)$")
    is_slot |= matches(my_type, "^$") & ads.has("machine") & ~has_job_id
    is_schedd = matches(my_type, "^scheduler$")
    # Epoch files also record spawns and transfers; only the lake keeps those.
    is_aside = matches(banner, r"^(?:SPAWN|INPUT|OUTPUT|CHECKPOINT|COMMON|TORN)\b")
    is_aside |= ads.has("epochadtype") & ~matches(ads.text("epochadtype"), "(?i)^epoch$")
    is_job = has_job_id & ~(is_slot | is_schedd | is_aside)
    has_proc = mask_of(pc.greater_equal(ads.integer("procid"), 0))

    # Only a starter writes these attributes, so the ad is from startd history.
    is_run = ads.has("badputcausedbydraining") | ads.has("starterexitstatus")
    is_run |= ads.has("jobpid") & ads.has("jobstate")
    is_run |= matches(banner, "^EPOCH|RunInstanceId") | ads.has("epochwritedate")
    has_left = matches(ads.written("jobstatus"), r"^[34](\.0)?$") & ~ads.has("servertime")
    has_left |= is_history | ads.has(BANNER)
    is_factory = ~has_proc & ads.has("jobmaterializenextprocid")
    kinds = {
        "jobs": is_job & has_proc & has_left & ~is_run,
        "runs": is_job & has_proc & is_run,
        "queue": is_job & ~has_left & ~is_run & (has_proc | is_factory),
        "slots": is_slot,
        "schedds": is_schedd,
    }
    is_cluster = is_job & ~has_proc & ads.has("totalsubmitprocs") & ~has_left
    is_aside |= is_cluster | ~matches(my_type, "^(job|)$")
    return kinds, ~(np.logical_or.reduce(list(kinds.values())) | is_aside)


def extract(
    ads: Ads, is_history: np.ndarray, choices: Choices
) -> tuple[dict[str, tuple[np.ndarray, pa.Table]], list[Problem]]:
    """For each kind that occurs: its rows among the ads, and their columns. Problems are by row.

    `is_history` marks ads that a schedd gave as its history, and that therefore have no banner.
    """
    kinds, is_unknown = _kinds(ads, is_history)
    problems = [(int(row), "ad names no job (ClusterId, ProcId) or machine") for row in np.flatnonzero(is_unknown)]
    tables = {}
    for kind, mask in kinds.items():
        if mask.any():
            rows = np.flatnonzero(mask)
            # Reading each kind apart keeps a note on one ad independent of its neighbours.
            own = ads if mask.all() else Ads(ads.texts.take(rows))
            tables[kind] = rows, pa.table(_columns(own, kind, choices))
            problems += [(int(rows[row]), why) for row, why in own.problems]
    return tables, sorted(set(problems))


def empty(choices: Choices) -> dict[str, pa.Table]:
    ads = Ads(pa.array(["a = 1\n"]))
    return {kind: pa.table(_columns(ads, kind, choices)).slice(0, 0) for kind in ad_fields.COLUMNS}
