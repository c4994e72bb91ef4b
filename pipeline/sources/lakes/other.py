"""Recognise another machine's lake, give that machine a name, and find which of its runs have not been taken yet."""

import itertools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...errors import Failure, SourceError
from ...lake import audit, parts
from ...lake.manifest import TABLES, Cursor, Manifest, Part, Run
from ...lake.store import Lake

_REMEMBERED_RUNS = 100
_PART_FILE = re.compile(rf"(?:{'|'.join(TABLES)})/(?:[0-9a-f]{{12}}-)?[0-9a-f]{{12,32}}\.parquet")


def is_lake(path: str) -> bool:
    """True also of a copy that has only begun, whichever files came first."""
    lake = Lake(Path(path))
    try:
        has_stamp = (lake.root / "FORMAT").is_file() and re.fullmatch(rb"\d+\n", (lake.root / "FORMAT").read_bytes())
        has_manifest = any(lake.manifests.glob("[0-9]" * 8 + ".json"))
        return bool(has_stamp or has_manifest or any(map(_PART_FILE.fullmatch, lake.parquet_files())))
    except OSError:
        return os.path.isdir(lake.manifests)


def waits(what: object) -> SourceError:
    return SourceError(
        f"this lake is incomplete, so nothing new was taken from it ({what}). If it is being copied, the next run"
        " takes it; otherwise copy it again, or run `condorlake status --verify` on its machine"
    )


def _mark(run: Run) -> int:
    """What identifies a run. Its batch does not, since a restored lake uses the same numbers again."""
    return int(run.started_at * 1000)


@dataclass(frozen=True)
class Other:
    root: Path
    state: Manifest
    cursor: Cursor  # ours of it, as it will be once its news has been taken
    through: int  # its last batch that has been taken, together with all before it

    @property
    def machine(self) -> str:
        return self.cursor.machine or ""

    def path_here(self, path: str) -> str:
        """A file's path as scp writes it. The name of a daemon is the same on every machine."""
        return f"{self.machine}:{path}" if path.startswith("/") else path

    def names_of(self, lake: Manifest) -> set[str]:
        """What it calls the machine of that lake, if it takes that as a source."""
        first_run = _mark(lake.runs[0]) if lake.runs else None
        return {own.machine for own in self.state.cursors if own.machine and own.first_run == first_run}

    def require_whole(self, needed: list[Part]) -> None:
        # A manifest may not name a file outside its lake.
        if lacking := [
            own.file for own in needed if not _PART_FILE.fullmatch(own.file) or parts.is_damaged(self.root, own)
        ]:
            raise waits(f"missing or not whole: {audit.some(lacking)}")


def _state(root: Path) -> Manifest:
    if not (root / "FORMAT").exists():
        raise waits("FORMAT is missing")
    try:
        contents = Lake(root).read()
    except Failure as error:
        raise SourceError(str(error)) from None
    if contents.faults:
        raise waits(audit.some([fault.removeprefix(f"{root}/") for fault in sorted(contents.faults)]))
    if not contents.state.runs:
        raise waits("no run has ended in it yet")
    return contents.state


def _host(root: Path, state: Manifest) -> str:
    """The machine of the last run. A lake that records none is named after the nearest folder with a telling name."""
    folders = (name for name in reversed(root.parts[1:]) if name not in ("lake", "data"))
    return re.sub(r"[^\w.-]", "-", state.runs[-1].machine or next(folders, "other"), flags=re.ASCII)


def _cursor(root: Path, state: Manifest, known: Mapping[str, Cursor]) -> Cursor:
    """A lake keeps its name when it is moved, restored or begun afresh. Two lakes never share one."""
    path, host, first_run = str(root), _host(root, state), _mark(state.runs[0])
    is_unnamed = not state.runs[-1].machine
    same = [
        own
        for own in known.values()
        if own.first_run == first_run and (own.path == path or own.address == host or is_unnamed)
    ]
    if not same and path in known and known[path].address == host:
        same = [known[path]]
    taken = {own.machine for own in known.values()}
    names = itertools.chain([host], (f"{host}-{number}" for number in itertools.count(2)))
    return Cursor(
        path=path,
        kind="lake",
        address=host,
        first_run=first_run,
        machine=same[0].machine if same else next(name for name in names if name not in taken),
        taken_runs=tuple(sorted({mark for own in same if own.first_run == first_run for mark in own.taken_runs})),
    )


def read(root: Path, known: Mapping[str, Cursor]) -> Other:
    """`known` are our cursors of lakes, by path. Raises SourceError or OSError."""
    cursor = _cursor(root, state := _state(root), known)
    taken = set(cursor.taken_runs)
    forgotten_before = min(taken) if len(taken) >= _REMEMBERED_RUNS else 0
    old = itertools.takewhile(lambda run: _mark(run) in taken or _mark(run) < forgotten_before, state.runs)
    through = max((run.batch for run in old), default=0)
    cursor.taken_runs = tuple(sorted(taken.union(map(_mark, state.runs)))[-_REMEMBERED_RUNS:])
    return Other(root, state, cursor, through)
