"""Harvest a live pool: which questions are asked, in which order."""

import time

from ..config import Pool
from ..errors import SourceError
from ..lake.manifest import Cursor
from ..sources import pool
from ..tasks import Task
from .work import Work


def read_pool(work: Work, options: Pool) -> None:
    def question(path: str, form: str, schedd: Cursor | None = None) -> tuple:
        name = schedd.path.removeprefix(pool.schedd_label("")) if schedd else None
        stream = work.planner.new_stream(path, form, time.time(), schedd=name)
        return (work.to, options, stream, *[schedd] * bool(schedd))

    collector = pool.collector_label(options)
    [located] = work.ask([pool.LocateSchedds(*question(collector, "schedds"))], options.retries)
    if located is None:
        return
    schedds, located.cursors = located.cursors, []
    for schedd in schedds:
        if known := work.planner.cursors.get(schedd.path):
            schedd.last_jobs, schedd.records = known.last_jobs, known.records
    expected = {cursor.path for cursor in work.state.cursors if cursor.collector == collector}
    for name in sorted(expected - {s.path for s in schedds} - set(map(pool.schedd_label, options.exclude))):
        work.checked(name, SourceError("the collector no longer knows it; if it is retired, list it in pool.exclude"))

    # The queue comes first, so that a job which leaves it meanwhile is in the history.
    queues: list[Task] = [pool.ReadQueue(*question(schedd.path, "queue", schedd)) for schedd in schedds]
    machines, *snapshots = work.ask([pool.ReadMachines(*question(collector, "machines")), *queues], options.retries)
    awake = [schedd for schedd, snapshot in zip(schedds, snapshots, strict=True) if snapshot]
    histories = work.ask([pool.ReadHistory(*question(s.path, "history_reply", s)) for s in awake], options.retries)
    for result in filter(None, (located, machines, *snapshots, *histories)):
        work.batch.add(result)
    for name, answer in zip([collector, *(s.path for s in awake)], [machines, *histories], strict=True):
        if answer:
            work.checked(name)
