"""Export one table or view into its folder."""

import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

import pyarrow as pa
import xxhash

from ..errors import UsageError
from ..parsers.ads.fields import EXTRA
from ..warehouse.connection import Connection, identifier, literal
from ..warehouse.increments import days
from ..warehouse.schema import create, sql_files
from ..warehouse.schema.sql_files import SqlFile
from . import columns, files, pseudonyms, readers, receipts
from .columns import Column
from .receipts import Receipt

_WHOLE, _UNDATED = "all", "undated"
_IN_PARTS, _IN_RANGES = "in parts by ", "in ranges of "


def _days_of(names: Collection[str]) -> set[days.Day]:
    found: set[days.Day] = set()
    for name in names:
        with suppress(ValueError):  # someone else's file
            found.add(None if name == _UNDATED else date.fromisoformat(name))
    return found


def _columns(db: Connection, name: str, source: str, is_ours: bool) -> list[Column]:
    found = db.execute(sql_files.query("column_descriptions"), {"relation": name}).fetchall()
    if not found:
        raise UsageError(f'no table or view is named "{name}"; docs/dictionary.md lists them')
    # Binding a view is slow, and only an operator's extra columns have other names in `internal`.
    may_have_extras = is_ours and any(own.startswith(EXTRA) for own in db.table("internal.job_records").columns)
    sources = create.public_columns(db.sql(f"from {source}").columns) if may_have_extras else {}
    return [Column(own, sources.get(own, own), kind, description or "") for own, kind, description in found]


class Relation:
    """`file` is None for an operator's own view. With a `key`, users' text is replaced by pseudonyms.

    `people` are the variables that narrow the connection to one owner or group, if any do.
    """

    def __init__(
        self, db: Connection, name: str, file: SqlFile | None, folder: Path, key: str | None, people: Mapping[str, str]
    ) -> None:
        self._db, self._name, self._folder, self._key = db, name, folder, key
        header = file.header if file else {}
        how = header.get("export", "")
        self._parted_by = how.removeprefix(_IN_PARTS) if how.startswith(_IN_PARTS) else None
        self._range_macro = how.removeprefix(_IN_RANGES) if how.startswith(_IN_RANGES) else None
        self._is_ours, self._has_known_days = file is not None, "days from" in header
        source = f"internal.{header.get('export reads', name)}" if file else f"main.{identifier(name)}"
        own = _columns(db, name, source, self._is_ours)
        self._descriptions = [column.description for column in own]
        [(about,)] = db.execute(sql_files.query("view_description"), {"relation": name}).fetchall()
        self._metadata = {"description": about or name} | ({pseudonyms.MARK: "true"} if key else {})
        self._metadata |= readers.metadata(people)

        values = [
            columns.pseudonymised(name, column, header.get("personal", "")) if key else columns.typed(column)
            for column in own
        ]
        self._parameters = {"key": key} if values != list(map(columns.typed, own)) else {}
        time = header["dated by"] if how == "daily" else None
        self._is_daily, partition, in_range = time is not None, f"'{_WHOLE}'", "true"
        if time:
            is_a_day = any((column.source, column.kind) == (time, "DATE") for column in own)
            partition = f"coalesce(({time})::date::varchar, '{_UNDATED}')"
            in_range = f"{'is_day_in_period' if is_a_day else 'in_period'}({time})"
        if people and header["handed over"] != "all":
            in_range += f" and {header['handed over']}"
        listed = ", ".join(f"{value} as {identifier(column.name)}" for value, column in zip(values, own, strict=True))
        self._listed, self._query = listed, f"select {listed}, {partition} as _partition from {source} where {in_range}"

    def _schema(self, rows: pa.Schema) -> pa.Schema:
        described = zip((field for field in rows if field.name != "_partition"), self._descriptions, strict=True)
        return pa.schema([field.with_metadata({"description": text}) for field, text in described], self._metadata)

    def _write_shown(self, *, or_empty: bool = False, query: str | None = None) -> dict[str, bool]:
        """Make a file hold each day that the connection shows. Gives their names, and whether each was written."""
        db, folder = self._db, self._folder
        db.execute(f"create or replace temp table _exported as {query or self._query}", self._parameters)
        schema = self._schema(db.sql("from _exported limit 0").to_arrow_table().schema)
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

    def _write_changed_parts(self) -> int:
        """The view NAME_parts gives each part's name, version and members. Only new versions are worked out."""
        found = self._db.execute(f"select part, version, members from internal.{self._name}_parts").fetchall()
        definition = sql_files.by_name()[self._name].code, self._query, self._metadata, self._descriptions, self._key
        held, written = set[str](), 0
        self._folder.mkdir(exist_ok=True)
        for part, version, members in found or [(_WHOLE, "", [""])]:
            # A part that is named after its member has a user's text as its name.
            name = f"part-{sql_files.digest(part, self._key)}" if part in members else part
            held.add(name)
            mark = sql_files.digest(definition, version).encode()
            if mark != files.fingerprint(self._folder / f"{name}.parquet"):
                # DuckDB narrows a view to constants before it works out the rows.
                own = f"{self._query} and {self._parted_by} in ({', '.join(map(literal, members))})"
                query = f"select * replace ({literal(name)} as _partition) from ({own})"
                rows = self._db.sql(query, params=self._parameters or None).to_arrow_reader(122_880)
                files.write(self._folder, self._schema(rows.schema), {name: mark}, rows)
                written += 1
        self._remove(receipts.listing(self._folder).keys() - held)
        return written

    def _write_changed_ranges(self, last: Receipt | None) -> tuple[int, dict[str, str]]:
        """The view NAME_parts gives each file's name, version and range. Also gives the versions, for the receipt."""
        found = self._db.execute(f"select part, version, first_value, last_value from internal.{self._name}_parts")
        versions, held, written, before = {}, set[str](), 0, receipts.listing(self._folder)
        for part, version, first_value, last_value in found.fetchall():
            versions[part] = version
            if last and last.versions.get(part) == version and last.files.get(part) == before.get(part):
                held |= before.keys() & {part}
                continue
            rows = f"internal.{self._range_macro}({first_value}, up_to := {last_value})"
            query = f"select {self._listed}, {literal(part)} as _partition from {rows}"
            shown = self._write_shown(or_empty=part == _WHOLE, query=query)
            held |= shown.keys()
            written += sum(shown.values())
        if not held:  # with no row, one file must still give the columns
            return self.write(), versions
        self._remove(before.keys() - held)
        return written, versions

    def _write_changed_days(self, last: Receipt, changed: set[days.Day]) -> int:
        held = receipts.listing(self._folder)
        touched = [name for name in held.keys() | last.files.keys() if held.get(name) != last.files.get(name)]
        written = 0
        for stretch in days.narrowed_to(self._db, changed | _days_of(touched)):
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
        [(through, of_all)] = self._db.execute("select loaded_through, fingerprints from internal.state").fetchall()
        definition = json.loads(of_all).get(self._name) if self._is_ours else None
        fingerprint = sql_files.digest(definition, self._query, self._metadata, self._descriptions, self._key)
        if not (definition and last and last.fingerprint == fingerprint and last.loaded_through <= through):
            last = None
        changed = days.changed(self._db, self._name, last.loaded_through) if last and self._is_daily else None
        versions = last.versions if last else {}
        if last and last.loaded_through == through and last.files == receipts.listing(self._folder):
            written = 0
        elif self._range_macro:
            written, versions = self._write_changed_ranges(last)
        elif self._parted_by:
            written = self._write_changed_parts()
        elif last and changed is not None:
            written = self._write_changed_days(last, changed)
        else:
            # Only a `days from` line promises that the relation can be worked out a few days at a time.
            written = self.write(days.cuts(self._db) if self._is_daily and self._has_known_days else None)
        return written, Receipt(fingerprint, through, receipts.listing(self._folder), bool(self._key), versions)
