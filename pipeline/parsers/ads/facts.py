"""Sort ads into their kinds, and read each kind's columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..text import Problem
from . import charged, labels
from .columns import Ads
from .fields import FIELDS, Field
from .kinds import KINDS, Kind, Signs

_NAMELESS = "ad names no job (ClusterId and ProcId, or GlobalJobId) or machine"
_UNFINISHED = "document is neither of an ended job (JobStatus 3 or 4) nor of an attempt; it is kept in the lake only"


@dataclass(frozen=True)
class Choices:
    """The settings that decide which attributes fill which columns."""

    labels: Mapping[str, Sequence[str]]  # for site, job_type and so on: attributes in order of preference
    extra: Sequence[Field] = ()  # the operator's own columns


@dataclass(frozen=True)
class Sorted:
    rows: dict[str, np.ndarray]  # for each kind that occurs, the indices of its ads
    tables: dict[str, pa.Table]
    problems: list[Problem]  # `at` is the index of the ad


def _read(ads: Ads, field: Field, choices: Choices) -> pa.Array:
    if field.name in charged.Charged._fields and field.name not in choices.labels:
        return charged.read(ads, field.name)
    if field.type == "label":
        return labels.read(ads, choices.labels.get(field.name.removeprefix("usage."), field.attributes.split()))
    return ads.first_of(field.type, field.attributes.split() or [""])


def _table(ads: Ads, kind: Kind, choices: Choices) -> pa.Table:
    fields = [field for field in FIELDS if kind.name in field.kinds.split()]
    fields += choices.extra if kind.has_extra_columns else ()
    columns = {field.name: _read(ads, field, choices) for field in fields}
    if usage := {name.removeprefix("usage."): columns.pop(name) for name in list(columns) if name.startswith("usage.")}:
        columns["usage"] = pa.StructArray.from_arrays(list(usage.values()), list(usage))
    return pa.table(columns | {name: read(ads) for name, read in kind.columns.items()})


def sort(ads: Ads, is_history: np.ndarray) -> np.ndarray:
    """The name of each ad's kind, or "" if it has none."""
    signs = Signs(ads, is_history)
    return np.select([kind.fits(signs) for kind in KINDS], [kind.name for kind in KINDS], "")


def extract(ads: Ads, is_history: np.ndarray, choices: Choices) -> Sorted:
    """A table for each kind of ad. `is_history` marks the ads that a schedd gave as its history."""
    signs, is_unsorted = Signs(ads, is_history), np.ones(ads.count, bool)
    rows, tables, problems = {}, {}, []
    for kind in KINDS:
        is_of_kind = kind.fits(signs) & is_unsorted
        if is_of_kind.any():
            is_unsorted &= ~is_of_kind
            rows[kind.name] = own_rows = np.flatnonzero(is_of_kind)
            # Each kind is read on its own, or an ad would get problems about attributes that only other kinds use.
            own = ads if is_of_kind.all() else ads.only(is_of_kind)
            tables[kind.name] = _table(own, kind, choices)
            problems += [Problem(int(own_rows[problem.at]), problem.reason) for problem in own.problems]
    if is_unsorted.any():
        unknown = np.flatnonzero(is_unsorted & ~signs.is_kept_in_lake_only)
        is_unfinished = signs.is_from_adstash & signs.has_cluster & signs.has_proc
        problems += [Problem(int(row), _UNFINISHED if is_unfinished[row] else _NAMELESS) for row in unknown]
    return Sorted(rows, tables, sorted(set(problems)))


def empty(choices: Choices) -> dict[str, pa.Table]:
    ads = Ads(pa.array(["a = 1\n"]))
    return {kind.name: _table(ads, kind, choices).slice(0, 0) for kind in KINDS}
