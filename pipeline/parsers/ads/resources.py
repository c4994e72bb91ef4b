"""Read resources whose names are not known in advance, such as a pool's custom ones, as one list for each ad."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..events.resource_table import RESOURCE, grouped
from ..text import mask_of, matches, numbers
from .columns import Ads

_STANDARD = ("cpus", "memory", "disk", "gpus")
_SLOT_RESOURCE = pa.struct(
    [("resource", pa.string())]
    + [(name, pa.float64()) for name in ("amount", "slot_total", "detected")]
    + [("assigned", pa.string())]
)


def _lists(ads: Ads, kind: pa.StructType, items: dict[str, list[pa.Array]], shown: list[np.ndarray]) -> pa.Array:
    """For each ad, a struct for each resource that `shown` marks on it."""
    rows = [np.flatnonzero(mask) for mask in shown]
    structs = [
        pa.StructArray.from_arrays([pa.repeat(name, ads.count), *columns], fields=list(kind)).take(chosen)
        for (name, columns), chosen in zip(items.items(), rows, strict=True)
    ]
    return grouped(pa.concat_arrays([pa.array([], kind), *structs]), np.concatenate([[], *rows]), ads.count)


def of_jobs(ads: Ads) -> pa.Array:
    """Custom resources. Any Request<Name> that is a positive number asks for one."""
    pattern = re.compile(r"request_?(?!ed)(\w+?)(?<!_raw)|(\w+)provisioned|(gpusmemory)usage")
    names = {found[found.lastindex or 0] for name in ads.names if (found := pattern.fullmatch(name))}
    items, shown = {}, []
    for name in sorted(names - {*_STANDARD, "virtualmemory"}):
        request = f"request{name}"
        is_known = f"{name}provisioned" in ads.names
        columns = [
            ads.first_of("real", [f"{name}averageusage", f"{name}usage"]),
            ads.number(request) if is_known else numbers(ads.written(request)),
            ads.number(f"{name}provisioned"),
        ]
        items[name] = [*columns, ads.text(f"assigned{name}")]
        shown.append(mask_of(pc.greater(pc.max_element_wise(*columns), 0)))
    return _lists(ads, RESOURCE, items, shown)


def _detected(ads: Ads, resource: str) -> pa.Array:
    """A number, or the ids of the devices."""
    written = ads.written(f"detected{resource}")
    ids = pc.count_substring_regex(written, r'[^,\s"{}]+').cast(pa.float64())
    return pc.if_else(pc.match_substring_regex(written, '^["{]'), ids, numbers(written))


def of_slots(ads: Ads) -> pa.Array:
    listed = pc.ascii_lower(ads.text("machineresources").fill_null("Cpus Memory Disk GPUs"))
    names = {name for text in listed.unique().to_pylist() for name in re.findall(r"\w+", text, re.ASCII)}
    items, shown = {}, []
    for name in sorted(names):
        columns = [ads.number(name), ads.number(f"totalslot{name}"), _detected(ads, name)]
        items[name] = [*columns, ads.text(f"assigned{name}")]
        shown.append(matches(listed, rf"\b{name}\b") & mask_of(pc.coalesce(*columns[:2]).is_valid()))
    return _lists(ads, _SLOT_RESOURCE, items, shown)
