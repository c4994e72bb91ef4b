"""Pair another lake's streams with ours, and decide from which position each is to be copied.

A stream there continues its copy here as long as both were read from the same bytes. After a restore it may not, or
its id may be used again. It is then copied whole into a new stream, and the load drops the repeated records.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec.structs import replace

from ...lake import retired
from ...lake.manifest import Span, Stream
from ...parsers.formats import FORMATS
from ..harvest import Harvest
from .other import Other


@dataclass
class Pairs:
    ids: dict[int, int] = field(default_factory=dict)  # ours, by theirs
    starts: dict[int, int] = field(default_factory=dict)  # by their id, the position from which records are new here
    changed: list[Stream] = field(default_factory=list)  # ours, to be committed
    needs_old_files: bool = False  # some of the new records are in batches that have been taken before


def _grows(stream: Stream) -> bool:
    """A file's content does. A daemon's answer, or a reading of a DAG, is written once."""
    return stream.form in FORMATS


def _is_dag_run(stream: Stream) -> bool:
    return stream.form == "dagman" and bool(stream.head)


def _origin(other: Other, stream: Stream) -> str:
    own = f"{stream.id}/{stream.form}" + ("" if _grows(stream) else f"/{stream.modified_at}")
    return f"{other.machine}/{stream.head}#{own}" if _is_dag_run(stream) else f"{other.machine}/{own}"


def _agree(ours: list[Span], theirs: list[Span]) -> bool:
    """Whether one list begins with the other."""
    return all((own.end, own.digest) == (its.end, its.digest) for own, its in zip(ours, theirs, strict=False))


def _copies(harvest: Harvest, origins: set[str]) -> dict[str, list[Stream]]:
    """Our streams by origin, newest first. Those from before damaged files were given up may have lost records."""
    harvest.recall({origin.partition("#")[0] for origin in origins})
    sound = (own for own in harvest.state.streams if own.batch > harvest.state.set_aside_at)
    latest = {own.id: own for own in (*sound, *harvest.batch.streams) if own.origin in origins}
    found = defaultdict(list)
    for id_ in sorted(latest, reverse=True):
        found[latest[id_].origin].append(latest[id_])
    return found


def _moved(stream: Stream, path: str) -> Stream:
    return stream if path == stream.current_path else replace(stream, batch=0, moved_to=(*stream.moved_to, path))


def _left_behind(harvest: Harvest, other: Other, changed: list[Stream]) -> list[Stream]:
    """Our readings of a DAG run at a path that the other lake, having been restored, does not know it by.

    Each is given the path at which that machine has now read the run, so that it stays one run.
    """
    now_at = {own.identity: own.current_path for own in changed if _is_dag_run(own) and own.machine == other.machine}
    ids = {own.id for own in changed}
    earlier = (own for own in harvest.state.streams if own.identity in now_at and own.id not in ids)
    elsewhere = [own for own in earlier if own.current_path != now_at[own.identity]]
    theirs = retired.recall(other.root, other.state, {own.head for own in elsewhere}).streams if elsewhere else []
    known = {(own.head, other.path_here(own.current_path)) for own in theirs}
    return [_moved(own, now_at[own.identity]) for own in elsewhere if (own.head, own.current_path) not in known]


def pair(harvest: Harvest, other: Other, theirs: Collection[Stream], pools: dict[str, str]) -> Pairs:
    """`pools` has our name for each of its collectors that we ask too."""
    pairs, copies = Pairs(), _copies(harvest, {_origin(other, stream) for stream in theirs})
    for stream in sorted(theirs, key=lambda stream: stream.id):
        origin = _origin(other, stream)
        ours = next((own for own in copies[origin] if _agree(own.spans, stream.spans)), None)
        pairs.ids[stream.id] = ours.id if ours else harvest.new_stream("", "", 0).id
        if ours and (stream.batch <= other.through or len(stream.spans) < len(ours.spans)):
            continue
        spans = ours.spans if ours else []
        more = stream.spans[len(spans) :]
        if not ours or (more and _grows(stream)):
            pairs.starts[stream.id] = ours.length if ours else 0
            pairs.needs_old_files |= 0 < (more[0].batch if more else stream.batch) <= other.through
        moved_to, path = tuple(map(other.path_here, stream.moved_to)), other.path_here(stream.current_path)
        copy = replace(
            stream,
            id=pairs.ids[stream.id],
            batch=0,
            machine=stream.machine or other.machine,
            origin=origin,
            path=ours.path if ours else pools.get(stream.path) or other.path_here(stream.path),
            moved_to=_moved(ours, path).moved_to if ours and _is_dag_run(ours) else moved_to,
            link_target=stream.link_target and other.path_here(stream.link_target),
            spans=spans + [replace(span, batch=0) for span in more],
            # These name earlier streams, which have been paired by now.
            replaces=pairs.ids.get(stream.replaces or 0),
            continues=pairs.ids.get(stream.continues or 0),
        )
        if not ours or copy != replace(ours, batch=0):
            pairs.changed.append(copy)
    pairs.changed += _left_behind(harvest, other, pairs.changed)
    return pairs
