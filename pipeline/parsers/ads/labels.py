"""Sites, job types and workflows: the first of some attributes that an ad has, in a form to group by."""

import re
from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from .columns import Ads

# Group 1 is the host or remote schedd in a GridResource or a Globus contact; it is empty for UNKNOWN.
# Events are read with the same pattern, in the SQL macro grid_host.
GRID_HOST = r"^\s*(?:batch\s.*@|\S+\s+)?(?:\w+://)?(?:(?i:unknown)(?:[\s:/]|$)|(\[[^\]]*\]|[^\s:/]+))"
_UNIVERSES = {
    "1": "standard",
    "4": "pvm",
    "5": "vanilla",
    "7": "scheduler",
    "8": "mpi",
    "9": "grid",
    "10": "java",
    "11": "parallel",
    "12": "local",
    "13": "vm",
}

_NO_SITE = ("Unknown", "Local Job")  # what glideinWMS and OSG access points write where a slot names none


def _domain(slot: str) -> str:
    host = slot.rpartition("@")[2]
    return host.partition(".")[2] if re.fullmatch(r"[^.]+\..+\.[A-Za-z]+", host) else host


def _grid_host(resource: str) -> str:
    found = re.match(GRID_HOST, resource)
    return (found[1] or "").lower() if found else ""


# Where a pool has no attribute for a site, job type or workflow, a standard one stands in. This makes a label of each.
_STAND_INS: dict[str, Callable[[str], str]] = {
    "remotehost": _domain,
    "lastremotehost": _domain,
    "machine": _domain,
    "gridresource": _grid_host,
    "jobuniverse": lambda code: _UNIVERSES.get(code.removesuffix(".0"), code),
    "wmagent_subtaskname": lambda task: task.strip("/").partition("/")[0],
    "accountinggroup": lambda name: name.rpartition(".")[0] or name,
    "cmd": lambda path: re.split(r"[/\\]", path)[-1],
}


def is_stand_in(attribute: str) -> bool:
    return attribute.lower() in _STAND_INS


def read(ads: Ads, attributes: Sequence[str]) -> pa.StringArray:
    column = pa.nulls(ads.count, pa.string())
    for name in (name.lower() for name in attributes):
        if name in ads.names and column.null_count:
            coded = pc.if_else(column.is_null(), ads.text(name), None).dictionary_encode()
            convert = _STAND_INS.get(name, str.strip)
            labels = [None if value in _NO_SITE else convert(value) or None for value in coded.dictionary.to_pylist()]
            column = pc.coalesce(column, pa.array(labels, pa.string()).take(coded.indices))
    return column
