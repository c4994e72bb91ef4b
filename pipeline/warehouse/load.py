"""Load batches of the lake into an open warehouse. Loading in any order and any number of steps gives the same rows."""

import re
from collections.abc import Collection
from pathlib import Path

import msgspec
import pyarrow as pa

from .. import __version__
from ..config import Settings
from ..errors import Failure
from ..lake import parts, retired
from ..lake.manifest import Manifest, Stream
from ..parsers.facts import joined
from ..tasks import Meter
from . import bookkeeping, journal_tables, matches, rates
from .build_info import BuildInfo
from .connection import Connection
from .extract import Extractor, Piece
from .increments import machines, waves
from .runner import Runner
from .schema import create, sql_files

_WAVE_IDS = 200_000

# What a subject reads again after an upgrade has emptied its tables: a table of the lake, or only some of the staged
# tables that come from it. To the other subjects, that is as if those records had arrived late.
_READ_AGAIN: dict[str, tuple[str, frozenset[str] | None]] = {
    "events": ("events", None),
    "dags": ("dags", None),
    "pool": ("ads", frozenset({"slots", "accounting"})),
}


def prepare(db: Connection, settings: Settings, zone: str | None, info: BuildInfo, is_new: bool = True) -> Runner:
    """Make a new or an existing warehouse ready for the models. `zone` is that of its kept sums."""
    state = {
        "loaded_through": info.loaded_through,
        "lineage": info.lineage,
        "version": __version__,
        "timezone": zone,
        "keep_days": settings.warehouse.keep_days,
        "fingerprints": msgspec.json.encode(info.fingerprints).decode(),
    }
    db.execute("set search_path = 'internal,staging'; truncate state; truncate thresholds; truncate findings")
    for table, row in (("state", state), ("thresholds", msgspec.structs.asdict(settings.alerts))):
        db.execute(f"insert into {table} by name select {', '.join(f'${key} as {key}' for key in row)}", row)
    db.execute("truncate site_rules")
    rules = [{"place": place, **msgspec.structs.asdict(rule)} for place, rule in enumerate(settings.rules)]
    journal_tables.insert(db, "site_rules", rules)
    rates.fill(db, "rates", settings)
    return Runner(db, is_new)


def _loaded_before(state: Manifest, loaded_through: int, emptied: Collection[str]) -> list[Piece]:
    wanted = dict(_READ_AGAIN[subject] for subject in emptied if subject in _READ_AGAIN)
    earlier = (part for part in state.parts if part.batch <= loaded_through)
    return [Piece(part, tables=wanted[part.table]) for part in earlier if part.table in wanted]


def _recompute_every_job(db: Connection, runner: Runner) -> None:
    for ids in db.sql(sql_files.query("all_job_ids")).to_arrow_table().combine_chunks().to_batches(_WAVE_IDS):
        runner.run({"recomputed_ids": pa.table(ids)})


def point_at_lake(db: Connection, root: Path, state: Manifest) -> None:
    """The views list committed files only, so they never read what a running harvest is writing."""
    # Every run reports a damaged file; listed here, it would also stop the rest from being published.
    sound = [part for part in state.parts if not parts.is_damaged(root, part, thoroughly=False)]
    for table in ("ads", "events"):
        paths = (str(root / part.file) for part in sound if part.table == table)
        create.lake_view(db, table, [re.sub(r"[*?\[]", r"[\g<0>]", path) for path in paths])


def set_constants(db: Connection) -> None:
    for file in sql_files.with_key("write"):
        if file.header["write"] == "constant":
            create.constant(db, file)


def _load_entries(runner: Runner, root: Path, state: Manifest, loaded_through: int, parsed_through: int) -> Manifest:
    """Load the manifests' new entries. Gives the state with the retired streams that parsing needs to know of."""
    tables, needed = [bookkeeping.tables(state.after(loaded_through))], list[Stream]()
    # As Arrow tables they take a tenth of the memory, and most are of logs, whose records speak for themselves.
    for entries in retired.newest_first(root, state, parsed_through):
        tables.append(bookkeeping.tables(entries.after(loaded_through)))
        needed += (own for own in entries.streams if own.form != "events" or state.set_aside_at)
    runner.run(joined(tables))
    state = msgspec.structs.replace(state, streams=needed + state.streams)
    return retired.recall(root, state, dags=bookkeeping.moved_dags(state.after(loaded_through)))


def load(
    db: Connection,
    runner: Runner,
    root: Path,
    state: Manifest,
    loaded_through: int,
    settings: Settings,
    emptied: Collection[str] = (),
    loaded_early: Collection[str] = (),
) -> None:
    """Add the batches of `state` after `loaded_through`, and fill the tables of the `emptied` subjects again.

    `loaded_early` are files of those batches whose records the warehouse has already.
    """
    parsed_through = 0 if emptied else loaded_through
    db.execute("update internal.state set loaded_before = ?", [parsed_through])
    state = _load_entries(runner, root, state, loaded_through, parsed_through)
    news, extractor = state.after(loaded_through), Extractor(root, settings, state)
    again = _loaded_before(state, loaded_through, emptied)
    if "dags" not in emptied:
        again += extractor.readings_at(bookkeeping.moved_dags(news), loaded_through)
    divided = list(waves.divide([*again, *(Piece(part) for part in news.parts if part.file not in loaded_early)]))
    meter = Meter(len(divided))
    for number, staged in enumerate(waves.parsed(extractor, divided, settings)):
        runner.run(staged)
        staged.clear()  # or it would stay in memory beside the next two
        records = sum(piece.part.rows for piece in divided[number])
        meter.advance(1, f"Loading the warehouse: wave {number + 1} of {len(divided)}, {records} records")
    if {"ledger", "dags"}.intersection(emptied):
        _recompute_every_job(db, runner)
    machines.update(db)
    if (news.streams or news.parts or emptied) and "job_matches" in runner.wanted:
        matches.update(db, runner, root, state)
    if settings.warehouse.keep_days:
        db.execute(sql_files.query("keep_days"))
    point_at_lake(db, root, state)
    set_constants(db)


def check(db: Connection, news: Manifest, with_warnings: bool = True) -> None:
    """A row of a check that says `stop` forbids publication. The rows of the others go to ingest_issues."""
    first_stream = min((stream.id for stream in news.streams), default=1 << 62)
    for file in sql_files.of_kind("checks"):
        if file.header["check"] == "stop":
            if row := db.execute(file.code, {"first_stream": first_stream}).fetchone():
                raise Failure(
                    f"check {file.name} failed on {row[0]}, so nothing was published; run `condorlake rebuild`"
                )
        elif with_warnings:
            db.execute(f"insert into internal.findings by name {file.code}")
