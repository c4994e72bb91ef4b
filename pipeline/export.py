"""Write tables and views as typed, described Parquet: a folder each, and for large ones a file a day."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import duckdb
import filelock
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xxhash

from .config import Settings
from .errors import Failure, UsageError
from .lake import store
from .warehouse import catalog
from .warehouse.connection import Connection, identifier, literal, narrow, open_read_only

# Exported by default, with the column whose day names the file, if there is one.
RELATIONS = {
    "jobs": "ended_at",
    "job_runs": "ended_at",
    "queue_snapshots": "snapshot_at",
    "events": "event_at",
    "job_delays": "first_event_at",
    "resource_usage": "ended_at",
    "dag_attempts": "started_at",
    "dag_nodes": "started_at",
} | dict.fromkeys(
    [
        "queue",
        "source_files",
        "ingest_runs",
        "ingest_issues",
        "overview",
        "overview_alerts",
        "jobmanager_summary",
        "jobmanager_summary_daily",
        "delay_medians",
        "delay_medians_daily",
        "dag_runs",
        "dag_edges",
        "dag_diagnoses",
        "machine_resources",
        "waste",
        "memory_suggestions",
    ]
)

# Text that HTCondor, an administrator or we chose. All other text may hold a person's name.
_IMPERSONAL = frozenset(
    [
        "global_job_id",
        "submitter_job_id",
        "routed_from",
        "schedd",
        "status",
        "dag_status",
        "state",
        "alert",
        "kind",
        "command",
        "source",
        "site",
        "desired_sites",
        "execute_host",
        "execute_hosts",
        "machine",
        "slot",
        "address",
        "universe",
        "job_type",
        "jobmanager",
        "rm_contact",
        "outcome",
        "result",
        "cause",
        "inner_cause",
        "last_stage",
        "signal",
        "version",
        "event_name",
        "resource",
        "unit",
        "assigned",
        "dimension",
        "stage",
        "section",
        "failure",
        "measure",
        "meaning",
    ]
)
_IMPERSONAL_DIMENSIONS = "('pool', 'site', 'day', 'execute_host')"
_FINGERPRINT = b"condorlake.fingerprint"


@dataclass(frozen=True)
class Selection:
    relations: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None


def _salt(data: Path) -> str:
    """Kept in the lake, so that an owner has the same pseudonym in every export."""
    file = data / "lake" / "pseudonym-key"
    if not file.exists():
        store.write_whole(file, secrets.token_hex(32).encode())
    return file.read_text()


def _pseudonymised(relation: str, name: str, kind: str) -> str:
    def hashed(value: str) -> str:
        return f"'p-' || sha256(getvariable('salt') || {value})[:12]"

    column = identifier(name)
    if name in _IMPERSONAL or "VARCHAR" not in kind or name.endswith("resources"):
        return column
    if name == "label":
        return f"case when dimension in {_IMPERSONAL_DIMENSIONS} then label else {hashed(column)} end as label"
    if kind == "VARCHAR":
        return f"{hashed(column)} as {column}"
    if kind == "VARCHAR[]":
        return f"list_transform({column}, lambda item: {hashed('item')}) as {column}"
    raise UsageError(f"{relation}.{name} cannot be pseudonymised; export other tables, or unset export.pseudonymise")


def _stored_fingerprint(path: Path) -> bytes | None:
    try:
        return dict(pq.read_schema(path).metadata or {}).get(_FINGERPRINT)
    except (OSError, pa.ArrowException):
        return None


def _by_partition(reader: pa.RecordBatchReader) -> Iterator[tuple[str, pa.RecordBatch]]:
    for batch in reader:
        for name in batch["_partition"].unique().to_pylist():
            yield name, batch.filter(pc.equal(batch["_partition"], name)).drop_columns("_partition")


def _write(
    folder: Path, schema: pa.Schema, marks: dict[str, bytes], rows: Iterator[tuple[str, pa.RecordBatch]]
) -> None:
    """`rows` come partition by partition. A file appears whole or not at all."""
    name, batch = next(rows, ("all", None))
    while name in marks:
        current, draft = name, folder / ".draft"
        described = schema.with_metadata(schema.metadata | {_FINGERPRINT: marks.pop(current)})
        with pq.ParquetWriter(draft, described, compression="zstd") as writer:
            while name == current and batch is not None:
                writer.write_batch(batch)
                name, batch = next(rows, ("", None))
        store.publish(draft, folder / f"{current}.parquet")


def _export(db: Connection, relation: str, folder: Path, selection: Selection, is_pseudonymised: bool) -> int:
    columns = db.execute(catalog.definitions("queries")["column_descriptions"].text, {"relation": relation}).fetchall()
    if not columns:
        raise UsageError(f'no table or view is named "{relation}"; docs/dictionary.md lists them')
    chosen = (
        _pseudonymised(relation, name, kind) if is_pseudonymised else identifier(name) for name, kind, _ in columns
    )
    time = RELATIONS.get(relation)
    partition = f"coalesce({time}::date::varchar, 'undated')" if time else "'all'"
    in_range = f"in_scope({time}, null, null, null)" if time else "true"
    query = f"select {', '.join(chosen)}, {partition} as _partition from {identifier(relation)} where {in_range}"

    plain = db.sql(f"select * exclude (_partition) from ({query}) limit 0").to_arrow_table().schema
    fields = [field.with_metadata({"description": row[2] or ""}) for field, row in zip(plain, columns, strict=True)]
    definition = (catalog.definitions("views") | catalog.definitions("tables")).get(relation)
    schema = pa.schema(fields, {"description": definition.description if definition else relation})
    layout = xxhash.xxh3_64_hexdigest(schema.serialize())
    sums = db.execute(f"select _partition, count(*), sum(hash(hash(r))) from ({query}) r group by 1").fetchall()
    marks = {name: f"{layout} {count} {total}".encode() for name, count, total in sums or [("all", 0, 0)]}
    changed = {name: mark for name, mark in marks.items() if mark != _stored_fingerprint(folder / f"{name}.parquet")}

    folder.mkdir(exist_ok=True)
    written = len(changed)
    if changed:
        order = " order by _partition" if time else ""
        rows = db.sql(f"from ({query}) where _partition in ({', '.join(map(literal, changed))}){order}")
        _write(folder, schema, changed, _by_partition(rows.to_arrow_reader(122_880)))
    for path in folder.glob("*.parquet"):
        if path.stem not in marks and _stored_fingerprint(path):
            path.unlink()
    return written


def export(data: Path, settings: Settings, output: Path | None = None, selection: Selection | None = None) -> int:
    """Make `output` hold the selection, and give the number of files that had to be written."""
    selection, output = selection or Selection(), output or data / "export"
    with open_read_only(data, settings.warehouse.memory_mb) as db:
        output.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(data / ".export.lock"):
            narrow(db, since=selection.since, until=selection.until)
            if settings.export.pseudonymise:
                db.execute("set variable salt = ?", [_salt(data)])
            # What was exported on request before is kept current too, or it would outlive a change of settings.
            known = catalog.definitions("views") | catalog.definitions("tables")
            earlier = [folder.name for folder in output.iterdir() if folder.name in known]
            written = 0
            for relation in selection.relations or dict.fromkeys([*RELATIONS, *earlier]):
                try:
                    written += _export(db, relation, output / relation, selection, settings.export.pseudonymise)
                except duckdb.Error as error:
                    raise Failure(f"{relation}: not exported: {str(error).partition(chr(10))[0]}") from error
    return written
