"""Entries of the manifests that nights no longer need, such as the streams and cursors of files that are gone.

They are kept in Parquet files, which a night searches by a few columns of numbers and does not decode. A rebuild reads
them whole.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xxhash

from ..errors import Failure
from ..parsers.forgotten.orders import PREFIX
from . import migrations, parts
from .manifest import DAEMONS_AND_LAKES, Cursor, Manifest, Part, Stream

_LISTS = ("streams", "cursors", "issues", "resolutions")
_ROW_GROUP = 50_000


def _number(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode()) if text else 0


def _is_gone(cursor: Cursor) -> bool:
    """A path on another machine counts as gone, since no harvest here looks at it."""
    if cursor.kind in DAEMONS_AND_LAKES:
        return False
    # A path with a forgotten name cannot be looked up, and such a DAG would be read and forgotten all over again.
    if cursor.kind == "dag" and PREFIX in cursor.path:
        return False
    try:
        return not (os.path.isabs(cursor.path) and os.lstat(cursor.path))
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


def _streams_in_use(state: Manifest, cursors: list[Cursor]) -> set[int]:
    used = {own.stream or 0 for own in cursors} | {own.stream or 0 for own in state.open_issues()}
    dag_paths = {stream.current_path for stream in state.streams if stream.form == "dagman" and stream.id in used}
    # A schedd's last snapshot shows whether it has been retired since.
    snapshots = {own.schedd: own.id for own in state.streams if own.form in ("queue", "retirement")}
    readings = (own.id for own in state.streams if own.form == "dagman" and own.current_path in dag_paths)
    return used.union(readings, snapshots.values())


def _divide(state: Manifest, through: int) -> tuple[Manifest, Manifest]:
    """The entries that stay in the manifests, and those of batches up to `through` that can leave them."""
    kept, leaving, old = Manifest(), Manifest(), range(1, through + 1)  # an entry of batch 0 is not committed yet
    for cursor in state.cursors:
        (leaving if cursor.batch in old and _is_gone(cursor) else kept).cursors.append(cursor)
    used = _streams_in_use(state, kept.cursors)
    for stream in state.streams:
        (leaving if stream.batch in old and stream.id not in used else kept).streams.append(stream)
    # The reports of a problem leave together with its end, or it would seem to last, or to be new.
    lasting = {own.key for own in state.open_issues()}
    lasting |= {own.key for own in state.issues if own.batch not in old}
    lasting |= {own.key for own in state.resolutions if own.batch not in old}
    for issue in state.issues:
        (kept if issue.key in lasting else leaving).issues.append(issue)
    for resolution in state.resolutions:
        (kept if resolution.key in lasting else leaving).resolutions.append(resolution)
    return kept, leaving


def _write(root: Path, writer: str, leaving: Manifest, streams: dict[int, Stream]) -> list[Part]:
    rows = [(name, entry) for name in _LISTS for entry in getattr(leaving, name)]
    file = parts.PartWriter(root, "retired", writer)
    for start in range(0, len(rows), _ROW_GROUP):
        columns = defaultdict(list)
        for name, entry in rows[start : start + _ROW_GROUP]:
            # A cursor is found together with its stream. Issues are never searched for.
            own = entry if name == "streams" else streams.get(entry.stream) if name == "cursors" else None
            columns["stream"].append(own.id if own else 0)
            columns["identity"].append(_number(own.identity) if own else 0)
            columns["dag"].append(_number(own.current_path) if own and own.form == "dagman" else 0)
            columns["list"].append(name)
            columns["text"].append(msgspec.json.encode(entry))
        file.write(pa.table(columns, parts.SCHEMAS["retired"]))
    written = file.close()
    for part in written:
        part.batch = max(entry.batch for _, entry in rows)
    return written


def retire(root: Path, writer: str, state: Manifest, through: int) -> Manifest:
    """The state for a checkpoint: what is no longer needed of the batches up to `through` is in a new file instead."""
    kept, leaving = _divide(state, through)
    written = _write(root, writer, leaving, {stream.id: stream for stream in state.streams})
    lists = {name: getattr(kept, name) for name in _LISTS}
    return msgspec.structs.replace(state, retired=state.retired + written, **lists)


def _open(root: Path, part: Part, thoroughly: bool) -> pq.ParquetFile:
    if parts.is_damaged(root, part, thoroughly):
        raise Failure(parts.damage_report(root, part))
    return pq.ParquetFile(root / part.file)


def _decode(rows: pa.Table) -> Manifest:
    lists = defaultdict(list)
    for name, text in zip(rows["list"].to_pylist(), rows["text"].to_pylist(), strict=True):
        lists[name].append(text)
    members = ",".join(f'"{name}":[{",".join(texts)}]' for name, texts in lists.items())
    migrations.upgrade_manifest(entries := msgspec.json.decode(f"{{{members}}}", type=Manifest))
    return entries


def _before(state: Manifest, earlier: Iterable[Manifest]) -> Manifest:
    return Manifest.sum([*earlier, state], state.batch)


def newest_first(root: Path, state: Manifest, batch: int) -> Iterator[Manifest]:
    """At least those retired entries that are later than `batch`, a few at a time. Each is in its latest version."""
    files = [_open(root, part, thoroughly=True) for part in reversed(state.retired) if part.batch > batch]
    ids = {own.id for own in state.streams} if files else set()
    paths = {_number(own.path) for own in state.cursors} if files else set()
    for file, group in ((own, at) for own in files for at in reversed(range(own.num_row_groups))):
        entries = _decode(file.read_row_group(group, ["list", "text"]))
        entries.streams = [own for own in entries.streams if own.id not in ids]
        entries.cursors = [own for own in entries.cursors if _number(own.path) not in paths]
        ids.update(own.id for own in entries.streams)
        paths.update(_number(own.path) for own in entries.cursors)
        yield entries


def since(root: Path, state: Manifest, batch: int) -> Manifest:
    """The state with at least those of its retired entries that are later than `batch`."""
    earlier = list(newest_first(root, state, batch))
    return _before(state, reversed(earlier)) if earlier else state


def whole(root: Path, state: Manifest) -> Manifest:
    """The state as if nothing had ever been retired."""
    return msgspec.structs.replace(since(root, state, 0), retired=[])


def _having(root: Path, part: Part, wanted: dict[str, Collection[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have one of the wanted numbers in the column of that name, and the ids of their streams."""
    try:
        keys = _open(root, part, thoroughly=False).read(list({"stream", *wanted}), use_threads=False)
    except (OSError, pa.ArrowException):
        raise Failure(parts.damage_report(root, part)) from None
    hits = (pc.is_in(keys[name], pa.array(numbers, keys[name].type)) for name, numbers in wanted.items())
    is_hit = np.logical_or.reduce([own.to_numpy() for own in hits])
    return is_hit, keys["stream"].to_numpy()[is_hit]


def recall(
    root: Path, state: Manifest, identities: Collection[str] = (), dags: Collection[str] = (), ids: Collection[int] = ()
) -> Manifest:
    """The state with some of its retired streams, and their cursors. `state` itself if there are none.

    They are those with one of these `identities`, the readings of the DAGs at the paths `dags`, and the streams with
    `ids`.
    """
    asked = {"identity": identities, "dag": dags}
    wanted: dict[str, Collection[int]] = {name: set(map(_number, own)) - {0} for name, own in asked.items() if any(own)}
    # A stream that came back and grew may have been retired again under another head, so it is fetched by its id.
    all_ids = set(ids) - {0}
    for part in state.retired if wanted else ():
        all_ids.update(_having(root, part, wanted)[1].tolist())
    found = []
    for part in state.retired if all_ids else ():
        if (is_hit := _having(root, part, {"stream": all_ids})[0]).any():
            found.append(_decode(_open(root, part, thoroughly=True).read(["list", "text"]).filter(is_hit)))
    return _before(state, found) if found else state
