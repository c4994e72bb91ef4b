"""What the published warehouse holds: which lake, how much of it, and which program made it.

That is kept in a file beside the warehouse, because a user who has the warehouse open for writing locks readers out.
"""

from pathlib import Path

import duckdb
import msgspec
import xxhash

from ..errors import Failure
from ..lake import disk
from ..lake.manifest import Manifest
from .connection import FILE_NAME, open_read_only

_UNLOADED_RUNS = 30


class BuildInfo(msgspec.Struct, frozen=True):
    loaded_through: int  # the last batch
    lineage: str | None = None  # tells the lake from any other with as many batches; None if it was not recorded
    subjects: dict[str, str] = {}  # the digest of each; see upgrade.py
    definitions: str = ""  # a digest of the program and the operator's own views: a change defines all views again
    inputs: str = ""  # a digest of the thresholds, the zone and the lake's list of files: a change needs a load
    build_id: str = ""  # new whenever stored rows are made again
    fingerprints: dict[str, str] = {}  # see upgrade.fingerprints
    file: str = ""  # the warehouse's size and time


def lineage(state: Manifest, through: int) -> str:
    runs = [(run.batch, run.started_at) for run in state.runs if run.batch <= through]
    return xxhash.xxh3_64_hexdigest(msgspec.json.encode([runs]))


def _info_file(data: Path) -> Path:
    return data / ".warehouse.json"


def _size_and_time(file: Path) -> str:
    info = file.stat()
    return f"{info.st_size} {info.st_mtime_ns}"


def write(data: Path, info: BuildInfo) -> None:
    signed = msgspec.structs.replace(info, file=_size_and_time(data / FILE_NAME))
    disk.write_whole(_info_file(data), msgspec.json.encode(signed))


def discard(data: Path) -> None:
    """The next run then rebuilds the warehouse."""
    _info_file(data).unlink(missing_ok=True)


def read(data: Path) -> BuildInfo | None:
    """Of a warehouse that is not the one we published, or was written to since, the digests are empty."""
    if not (data / FILE_NAME).exists():
        return None
    try:
        info = msgspec.json.decode(_info_file(data).read_bytes(), type=BuildInfo)
        if info.file == _size_and_time(data / FILE_NAME):
            return info
    except (OSError, ValueError):
        info = None
    try:
        with open_read_only(data) as db:
            [(state,)] = db.execute("select state from internal.state").fetchall()
        return BuildInfo(state["loaded_through"], state.get("lineage"))
    except (Failure, duckdb.Error):
        return info and BuildInfo(info.loaded_through, info.lineage)


def loaded_through(data: Path) -> int:
    info = read(data)
    return info.loaded_through if info else 0


def settled_through(data: Path, state: Manifest) -> int:
    """The last batch whose files may be merged, and then deleted, because no view of the warehouse reads them.

    A folder that only harvests may have been left a warehouse by `rebuild` or `redact`, which must not count for ever.
    """
    if not (data / FILE_NAME).exists():
        return state.batch
    through = loaded_through(data)
    is_abandoned = sum(run.is_harvest_only for run in state.runs if run.batch > through) >= _UNLOADED_RUNS
    return state.batch if is_abandoned else through


def mismatch(data: Path, state: Manifest) -> str | None:
    """What to say if the warehouse holds batches that this lake does not."""
    info, lake = read(data), data / "lake"
    way_out = "finish restoring it, or have `condorlake rebuild` make the warehouse from the lake as it is"
    if not info or not info.loaded_through:
        return None
    if not state.batch:
        return f"{lake}: the lake is missing or has no manifests; restore it, or delete {data} to start afresh"
    if info.loaded_through > state.batch:
        return (
            f"{lake}: manifests after {state.batch} are missing, and the warehouse holds batches up to"
            f" {info.loaded_through}; {way_out}"
        )
    if info.lineage and info.lineage != lineage(state, info.loaded_through):
        return f"{lake}: not the lake that the warehouse was made from; {way_out}"
    return None
