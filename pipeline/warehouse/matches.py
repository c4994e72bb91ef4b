"""Match the idle jobs of the latest snapshots against the latest slots, whose whole ads are only in the lake."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..lake import parts
from ..lake.manifest import Manifest
from ..parsers.matching import facts
from .connection import Connection
from .runner import Runner


def _may_hold(group: pq.RowGroupMetaData, streams: list[int]) -> bool:
    known = group.column(0).statistics
    return not (known and known.has_min_max) or any(known.min <= stream <= known.max for stream in streams)


def _records(root: Path, state: Manifest, places: pa.Table) -> Iterator[pa.Table]:
    """The records at these places, a row group at a time."""
    streams, positions = places["stream"].to_numpy(), places["position"].to_numpy()
    wanted = {stream: positions[streams == stream] for stream in np.unique(streams).tolist()}
    found, missing = list[tuple[Path, int, np.ndarray]](), len(places)
    for part in reversed(state.parts):  # they are nearly always in the newest files
        if not missing:
            break
        if part.table != "ads" or parts.is_damaged(root, part, thoroughly=False):
            continue
        file = pq.ParquetFile(root / part.file)
        groups = [at for at in range(file.num_row_groups) if _may_hold(file.metadata.row_group(at), list(wanted))]
        if not groups or parts.is_damaged(root, part):
            continue
        for group in reversed(groups):
            held = file.read_row_group(group, ["stream", "position"])
            streams, positions = held["stream"].to_numpy(), held["position"].to_numpy()
            is_wanted = np.zeros(len(held), bool)
            for stream in wanted.keys() & np.unique(streams).tolist():
                is_wanted |= (streams == stream) & np.isin(positions, wanted[stream])
            found += [(root / part.file, group, is_wanted)] * bool(is_wanted.any())
            missing -= int(is_wanted.sum())
    for path, group, is_wanted in reversed(found):
        yield pq.ParquetFile(path).read_row_group(group).filter(is_wanted)


def update(db: Connection, runner: Runner, root: Path, state: Manifest) -> None:
    """The result depends only on the latest snapshots, so it is worked out once, after the last wave."""
    jobs, slots = (db.sql(f"from {name}").to_arrow_table() for name in ("jobs_to_match", "slots_to_match"))
    found = facts.SCHEMA.empty_table()
    if len(jobs) and len(slots):
        offered = list(_records(root, state, slots))
        # With some slots lost in a damaged file, a job could seem to match none.
        if sum(map(len, offered)) == len(slots):
            sampled_at = max(slots["heard_at"].to_pylist())
            found = facts.extract(_records(root, state, jobs), pa.concat_tables(offered), sampled_at)
    runner.run({"matches": found if len(found) else pa.Table.from_pylist([{}], facts.SCHEMA)})
