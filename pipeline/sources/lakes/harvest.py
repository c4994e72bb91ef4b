"""Take what is new in other machines' lakes. A lake is taken whole or not at all, and is never written to."""

import os
from pathlib import Path

from msgspec.structs import replace

from ...errors import Failure, SourceError
from ...lake import retired
from ...lake.manifest import DAEMONS_AND_LAKES, Check, Cursor, Issue, Manifest, Stream
from ..files import access
from ..harvest import Harvest
from . import other as others
from . import problems, records, streams
from .other import Other


def _known(harvest: Harvest) -> dict[str, Cursor]:
    return {own.path: own for own in (*harvest.state.cursors, *harvest.batch.cursors) if own.kind == "lake"}


def among_sources(harvest: Harvest) -> list[str]:
    """The sources that are lakes, and the lakes of those that are another machine's data folder."""
    known, found = _known(harvest), []
    for place in harvest.request.places:
        inner = os.path.join(place.path, "lake")
        if place.path in known or others.is_lake(place.path):
            found.append(place.path)
        elif (inner in known or others.is_lake(inner)) and Path(inner).resolve() != harvest.lake.root.resolve():
            found.append(inner)
    return list(dict.fromkeys(found))


def _shared_pools(harvest: Harvest, other: Other) -> dict[str, str]:
    """Our name for each of its collectors that lists a schedd which one of ours lists too, and so is the same pool."""
    ours = {own.path: own.collector for own in (*harvest.state.cursors, *harvest.batch.cursors) if own.collector}
    return {own.collector: ours[own.path] for own in other.state.cursors if own.collector and own.path in ours}


def _streams(harvest: Harvest, other: Other, news: Manifest, issues: list[Issue]) -> list[Stream]:
    """Its new and changed streams, and the earlier ones that its news refers to."""
    named = {own.stream for own in news.cursors} | {own.stream for own in issues}
    named |= {id_ for own in news.streams for id_ in (own.replaces, own.continues)}
    found = {own.id: own for own in (*other.state.streams, *news.streams)}
    if missing := {id_ for id_ in named if id_} - found.keys():
        found = {own.id: own for own in retired.recall(other.root, other.state, ids=missing).streams} | found
    # That a machine leaves out a schedd which it never read says nothing of that schedd.
    asked = {own.path for own in other.state.cursors if own.kind == "schedd"}
    wanted = (own for own in found.values() if own.batch > other.through or own.id in named)
    # If two lakes take each other as sources, our own records must not come back.
    ours = other.names_of(harvest.state)
    return [own for own in wanted if own.machine not in ours and (own.form != "retirement" or own.path in asked)]


def _take(harvest: Harvest, root: Path) -> Manifest | None:
    """What this lake adds to tonight's batch. None if a task failed, which has been recorded."""
    if root.resolve() == harvest.lake.root.resolve():
        raise SourceError("this is the data folder's own lake; name another machine's, or another folder with --data")
    other = others.read(root, known := _known(harvest))
    other.require_whole([part for part in other.state.retired if part.batch > other.through])
    news, pools = retired.since(root, other.state, other.through).after(other.through), _shared_pools(harvest, other)
    issues = problems.to_take(other, news)
    pairs = streams.pair(harvest, other, _streams(harvest, other, news, issues), pools)
    since = 0 if pairs.needs_old_files else other.through
    other.require_whole(needed := [part for part in other.state.parts if part.batch > since and pairs.starts])
    results = harvest.run(records.divide(root, needed, pairs, harvest.to))
    if not all(results):
        return None

    cursors = [
        Cursor(
            path=other.path_here(own.path), kind=own.kind, records=own.records, stream=pairs.ids.get(own.stream or 0)
        )
        for own in news.cursors
        if own.kind not in DAEMONS_AND_LAKES and (not own.stream or own.stream in pairs.ids)
    ]
    earlier = known.get(str(root))
    cursors += [] if earlier and replace(earlier, batch=0) == other.cursor else [other.cursor]
    checks = [Check(source=str(root), is_configured=True, as_of=other.state.runs[-1].ended_at)]
    return Manifest(
        [part for result in results if result for part in result.parts],
        pairs.changed,
        cursors,
        list(problems.as_ours(other, issues, pairs, harvest.to.masks)),
        checks + problems.checks(other, pools),
    )


def _record_checks(harvest: Harvest, checks: list[tuple[str | None, Check]]) -> None:
    """Several machines may ask one daemon. Our own attempt counts; else the latest that worked; else the latest."""
    ours = {own.source for own in harvest.batch.checks}
    best = {own[1].source: own for own in sorted(checks, key=lambda own: (not own[1].error, own[1].as_of or 0))}
    for machine, check in (own for source, own in best.items() if source not in ours):
        harvest.batch.checks.append(replace(check, is_configured=check.is_configured and harvest.request.is_configured))
        if check.error:
            harvest.batch.issues.append(
                Issue(code="source_failed", path=check.source, reason=check.error, machine=machine)
            )


def read(harvest: Harvest, roots: list[str]) -> None:
    checks: list[tuple[str | None, Check]] = []  # each with its machine
    for root in roots:
        try:
            taken = _take(harvest, Path(root))
        except (SourceError, Failure, OSError) as error:
            if getattr(error, "errno", None) in access.DISK_FULL:
                raise
            name = getattr(error, "filename", None)
            harvest.checked(root, SourceError(f"{name}: {access.explain(error)}" if name else str(error)), True)
            taken = None
        harvest.batch.add(replace(taken or Manifest(), checks=[]))
        if (cursor := _known(harvest).get(root)) and cursor.machine:
            harvest.machines_read[cursor.machine] = bool(taken)
            checks += [(cursor.machine, check) for check in (taken.checks if taken else ())]
    _record_checks(harvest, checks)
    # A schedd that we are not to ask has not been retired if its own machine brings its queue.
    brought = {own.schedd for own in harvest.batch.streams if own.origin and own.form == "queue"}
    harvest.batch.streams = [
        own for own in harvest.batch.streams if own.origin or own.form != "retirement" or own.schedd not in brought
    ]
