"""Export one table or view into its folder."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import xxhash

from ..errors import UsageError
from ..warehouse import catalog, note, sql_files
from ..warehouse.connection import Connection, identifier, literal
from ..warehouse.increments import days
from . import files, pseudonyms, receipts
from .receipts import Receipt


class Dating(NamedTuple):
    time: str  # whose day names a row's file
    subject: str  # of sql/queries/changed_days.sql, which tells the files that may have changed


# Exported by default.
RELATIONS: dict[str, Dating | None] = {
    "jobs": Dating("ended_at", "job_end"),
    "job_runs": Dating("ended_at", "run"),
    "queue_snapshots": Dating("snapshot_at", "snapshot"),
    "events": Dating("event_at", "event"),
    "job_delays": Dating("first_event_at", "first_event"),
    "resource_usage": Dating("ended_at", "job_end"),
    "dag_attempts": Dating("started_at", "node_attempt"),
    "dag_nodes": Dating("started_at", "node"),
    "job_attempts": Dating("coalesce(started_at, ended_at)", "attempt"),
    "job_waste": Dating("ended_at", "job_end"),
    "transfers": Dating("started_at", "transfer"),
    "pool_samples": Dating("sampled_at", "sample"),
    "fair_share": Dating("sampled_at", "sample"),
    "usage_daily": Dating("day", "in_slot"),
} | dict.fromkeys(
    """queue source_files ingest_runs ingest_issues overview overview_alerts jobmanager_summary jobmanager_summary_daily
    delay_medians delay_medians_daily dag_runs dag_edges dag_diagnoses machine_resources waste site_health
    memory_suggestions""".split()
)

_WHOLE, _UNDATED = "all", "undated"
_TRIMMED = ("event", "snapshot")  # keep_days removes these by the clock, which no load notes


def _days_of(names: Collection[str]) -> set[days.Day]:
    found: set[days.Day] = set()
    for name in names:
        with suppress(ValueError):  # someone else's file
            found.add(None if name == _UNDATED else date.fromisoformat(name))
    return found


class Relation:
    def __init__(self, db: Connection, name: str, folder: Path, is_pseudonymised: bool, is_ours: bool) -> None:
        self._db, self._folder, self._is_default = db, folder, is_ours and name in RELATIONS
        self._dating = RELATIONS.get(name) if is_ours else None
        columns = db.execute(sql_files.query("column_descriptions"), {"relation": name}).fetchall()
        if not columns:
            raise UsageError(f'no table or view is named "{name}"; docs/dictionary.md lists them')
        self._descriptions = [description or "" for _, _, description in columns]
        self._metadata = {"description": catalog.relations()[name].description if is_ours else name}
        self._metadata |= {pseudonyms.MARK: "true"} if is_pseudonymised else {}

        extra = pseudonyms.extra_columns(db) if is_pseudonymised else set()
        chosen = (
            pseudonyms.of(name, column, kind, extra) if is_pseudonymised else identifier(column)
            for column, kind, _ in columns
        )
        time = self._dating and self._dating.time
        db.execute("set variable is_by_day = ?::boolean", [True if time else None])
        partition = f"coalesce({time}::date::varchar, '{_UNDATED}')" if time else f"'{_WHOLE}'"
        # A view by day narrows itself, and may have a part of the first day.
        in_range = f"in_scope({time}, null, null, null)" if time and time != "day" else "true"
        self._query = f"select {', '.join(chosen)}, {partition} as _partition from {identifier(name)} where {in_range}"

    def _write_shown(self, or_empty: bool = False) -> dict[str, bool]:
        """Make a file hold each day that the connection shows. Gives their names, and whether each was written."""
        db, folder = self._db, self._folder
        db.execute(f"create or replace temp table _exported as {self._query}")
        plain = db.sql("select * exclude (_partition) from _exported limit 0").to_arrow_table().schema
        described = zip(plain, self._descriptions, strict=True)
        schema = pa.schema([field.with_metadata({"description": text}) for field, text in described], self._metadata)
        layout = xxhash.xxh3_64_hexdigest(schema.serialize())
        sums = db.execute("select _partition, count(*), sum(hash(hash(r))) from _exported r group by 1").fetchall()
        sums = sums or [(_WHOLE, 0, 0)] * or_empty
        wanted = {name: f"{layout} {count} {total}".encode() for name, count, total in sums}
        changed = {name: mark for name, mark in wanted.items() if mark != files.fingerprint(folder / f"{name}.parquet")}

        folder.mkdir(exist_ok=True)
        if changed:
            order = " order by _partition" if len(changed) > 1 else ""
            rows = db.sql(f"from _exported where _partition in ({', '.join(map(literal, changed))}){order}")
            files.write(folder, schema, changed, rows.to_arrow_reader(122_880))
        db.execute("drop table _exported")
        return {name: name in changed for name in wanted}

    def _remove(self, names: Iterable[str]) -> None:
        for path in (self._folder / f"{name}.parquet" for name in names):
            if files.fingerprint(path):
                path.unlink()

    def write(self, cuts: list[date] | None = None) -> int:
        """Make the folder hold all that the connection shows, and count the files written."""
        held: dict[str, bool] = {}
        for _ in days.all_of_them(self._db, cuts) if cuts else ():
            held |= self._write_shown()
        # With no row, one file must still give the columns.
        held = held or self._write_shown(or_empty=True)
        self._remove(receipts.listing(self._folder).keys() - held.keys())
        return sum(held.values())

    def _write_changed_days(self, last: Receipt, subject: str) -> int:
        held = receipts.listing(self._folder)
        touched = [name for name in held.keys() | last.files.keys() if held.get(name) != last.files.get(name)]
        changed = days.changed(self._db, subject, last.loaded_through) | _days_of(touched)
        written = 0
        for stretch in days.narrowed_to(self._db, changed):
            shown = self._write_shown()
            self._remove({str(day or _UNDATED) for day in stretch} - shown.keys())
            written += sum(shown.values())
        if _days_of(receipts.listing(self._folder)):
            self._remove([_WHOLE])
        elif _WHOLE not in held or _WHOLE in touched:
            written += self.write()
        return written

    def update(self, last: Receipt | None) -> tuple[int, Receipt]:
        """Make the folder hold every row. Gives the number of files written, and the receipt for the next time."""
        [(state, salt)] = self._db.execute("select state, getvariable('salt') from internal.state").fetchall()
        mark = note.digest(state.get("edition"), self._query, salt)
        through, subject = state["loaded_through"], self._dating and self._dating.subject
        is_known = self._is_default and state.get("edition")  # release 1.0's warehouse has none
        last = last if is_known and last and last.mark == mark and last.loaded_through <= through else None
        if last and last.loaded_through == through and last.files == receipts.listing(self._folder):
            written = 0
        elif last and subject and not (state["keep_days"] and subject in _TRIMMED):
            written = self._write_changed_days(last, subject)
        else:
            written = self.write(days.cuts(self._db) if is_known and subject else None)
        return written, Receipt(mark, through, receipts.listing(self._folder))
