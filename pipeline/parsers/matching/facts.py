"""Match the ads of idle jobs against those of slots, giving a row for each job that has Requirements."""

import importlib.util
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import pyarrow as pa

from .. import limits
from . import verdicts
from .evaluation import Budget, OverBudget
from .shapes import Batch, Shape, names_in, reach

SCHEMA = pa.schema(
    [
        (name, pa.int64())
        for name in ("stream", "position", "matching_slots", "free_slots", "fitting_slots", "wanted_slots")
    ]
    + [("clauses", pa.string()), ("may_leave", pa.bool_())]
)


def _used_in_batches(jobs: Batch, slots: Batch, name: str) -> set[str]:
    return jobs.used_by(name) | slots.used_by(name)


def _trimmed_shape(shape: Shape, slots: Batch) -> Shape:
    """Drop the attributes that only other jobs use, so that a job's shape does not depend on the jobs read with it."""
    job = dict(shape)
    names = reach([*verdicts.JOB_NAMES, "start"], lambda name: names_in([job.get(name, "")]) | slots.used_by(name))
    return tuple(item for item in shape if item[0] in names)


def extract(jobs: Iterable[pa.Table], slots: pa.Table, sampled_at: int) -> pa.Table:
    """The tables are records of the lake. Without the htcondor package, every verdict is unknown."""
    offered = Batch(slots["text"].combine_chunks())
    names, places = {*verdicts.JOB_NAMES, *verdicts.slot_names(list(offered.ids))}, defaultdict(list)
    for records in jobs:
        batch = Batch(records["text"].combine_chunks())
        names = reach(names, partial(_used_in_batches, batch, offered))
        own_places = zip(records["stream"].to_pylist(), records["position"].to_pylist(), strict=True)
        for shape, place in zip(batch.shapes(names), own_places, strict=True):
            places[shape].append(place)
    alike: dict[Shape, list[tuple[int, int]]] = defaultdict(list)
    for shape, own in places.items():
        alike[_trimmed_shape(shape, offered)] += own

    budget = Budget(limits.MATCHING_STEPS if importlib.util.find_spec("classad2") else 0)
    pool, rows = verdicts.Pool([dict(shape) for shape in offered.shapes(names)], sampled_at, budget), []
    # The commonest shapes go first, in case the budget runs out.
    for shape in sorted(alike, key=lambda shape: (-len(alike[shape]), shape)):
        if "requirements" in (job := dict(shape)):
            try:
                verdict = pool.judge(job) if budget.steps > 0 else pool.unknown(job)
            except OverBudget:
                verdict = pool.unknown(job)
            rows += [(*place, *verdict) for place in alike[shape]]
    return pa.table(list(map(list, zip(*rows, strict=True))), schema=SCHEMA) if rows else SCHEMA.empty_table()
