"""Harvest live pools: which questions are asked, in which order."""

import time

import msgspec

from ...config import Pool
from ...errors import SourceError
from ...lake.manifest import Cursor, Stream
from ...tasks import Task
from ..harvest import Harvest
from . import tasks
from .tasks import SCHEDD


def _stream(harvest: Harvest, path: str, form: str) -> Stream:
    stream = harvest.new_stream(path, form, time.time())
    stream.schedd = path.removeprefix(SCHEDD) if path.startswith(SCHEDD) else None
    return stream


def retirements(harvest: Harvest) -> list[Stream]:
    """An empty stream for each schedd that the settings newly exclude. It ends that schedd's last queue snapshot."""
    pools = {pool.label: pool for pool in harvest.settings.pools}
    cursors = {cursor.path: cursor for cursor in (*harvest.state.cursors, *harvest.batch.cursors)}
    pool_of = {
        path.removeprefix(SCHEDD): pools[own.collector] for path, own in cursors.items() if own.collector in pools
    }
    names = {*pool_of, *(name for pool in pools.values() for name in pool.exclude)}
    left_out = sorted(name for name in names if name not in pool_of or not pool_of[name].takes(name))
    last = {old.schedd: old for old in harvest.state.streams if old.form in ("queue", "retirement")}
    # If the last snapshot came from another machine's lake, that machine has the say.
    done = {name for name, old in last.items() if old.form == "retirement" or old.origin}
    return [_stream(harvest, SCHEDD + name, "retirement") for name in left_out if name not in done]


def _locate(harvest: Harvest, pool: Pool) -> list[Cursor] | None:
    """A cursor for each schedd to ask, with its address of today. None if the collector did not answer."""
    task = tasks.LocateSchedds(harvest.to, pool, _stream(harvest, pool.label, "schedds"))
    [located] = harvest.run([task], pool.retries)
    if located is None:
        return None
    found, located.cursors = {schedd.path: schedd for schedd in located.cursors}, []
    harvest.batch.add(located)
    known = {cursor.path: cursor for cursor in harvest.state.cursors if cursor.kind == "schedd"}
    # A schedd that flocks is known to several collectors.
    asked = {check.source for check in harvest.batch.checks}
    expected = {path for path, cursor in known.items() if cursor.collector == pool.label}
    for path in sorted(expected.union(SCHEDD + name for name in pool.include or ()) - {*found, *asked}):
        if pool.takes(path.removeprefix(SCHEDD)):
            reason = "the collector no longer knows it; if it is retired, list it in pool.exclude"
            unknown = "the collector does not know it; check its name in pool.include, and that it is running"
            harvest.checked(path, SourceError(reason if path in known else unknown))
    return [
        msgspec.structs.replace(known.get(path, new), collector=pool.label, address=new.address, version=new.version)
        for path, new in found.items()
        if path not in asked
    ]


def _read_pool(harvest: Harvest, pool: Pool) -> None:
    to = harvest.to
    if (schedds := _locate(harvest, pool)) is None:
        return
    first: list[Task] = [
        tasks.ReadCollector(to, pool, _stream(harvest, pool.label, form)) for form in ("machines", "accounting")
    ]
    # The queue comes first, so that a job which leaves it meanwhile is in the history.
    first += [tasks.ReadQueue(to, pool, _stream(harvest, schedd.path, "queue"), schedd) for schedd in schedds]
    machines, shares, *snapshots = harvest.run(first, pool.retries)
    # A schedd that is too busy to list its queue may still give its history, which rotates away meanwhile.
    then = [
        tasks.ReadPast(
            to, pool, _stream(harvest, one.path, "history_reply"), one, _stream(harvest, one.path, "epoch_reply")
        )
        for one in schedds
    ]
    for result in filter(None, (machines, shares, *snapshots)):
        harvest.batch.add(result)
    if machines and shares:
        harvest.checked(pool.label)
    for schedd, snapshot, past in zip(schedds, snapshots, harvest.run(then), strict=True):
        if past:
            errors, past.checks = [SourceError(check.error) for check in past.checks], []
            harvest.batch.add(past)
            if snapshot:  # else the schedd has failed already
                harvest.checked(schedd.path, next(iter(errors), None))


def read(harvest: Harvest) -> None:
    for pool in harvest.request.pools:
        _read_pool(harvest, pool)
    harvest.batch.streams += retirements(harvest)
