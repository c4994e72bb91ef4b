"""Ask a whole warehouse which jobs, events and DAGs the orders cover. The rules are in sql/forgetting/queries/."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa

from ..parsers.forgotten.orders import Orders
from ..warehouse.connection import Connection
from ..warehouse.schema import sql_files

# A job or a DAG whose end is not known may still be running, until nothing has been heard of it for this long.
_SILENT_SECONDS = 30 * 86400
_STEPS = ("covered_ids", "due_dags", "due_timelines", "due_jobs", "due_events", "counted_places", "verdicts")


@dataclass(frozen=True)
class Due:
    jobs: int
    queued_jobs: int  # of those, the ones that are still in a queue
    logged_jobs: int  # and the ones that only a log knows
    events: int
    dags: int
    first_at: datetime | None
    last_at: datetime | None

    def __bool__(self) -> bool:
        return bool(self.jobs or self.events or self.dags)


def _table(db: Connection, name: str, rows: list[tuple], /, **columns: pa.DataType) -> None:
    db.register(
        "given", pa.Table.from_pylist([dict(zip(columns, row, strict=True)) for row in rows], pa.schema(columns))
    )
    db.execute(f"create or replace temp table {name} as from given")
    db.unregister("given")


def find(db: Connection, orders: Orders, names: Iterable[str] = ()) -> Due:
    """Leaves the answers as temporary tables. `names` are forgotten ones that perhaps only a path has."""
    names = [*names, *(person.stand_in for person in orders.people)]
    if orders.people:
        paths = db.execute("select distinct parse_dirpath(path) from internal.streams").fetchall()
        people = db.execute(sql_files.query("people")).fetchall()
        names += orders.names_in(text for (text,) in people + paths if text)
    named = [(name, person.until, person.is_back) for name in set(names) if (person := orders.person(name))]
    _table(db, "ordered_names", named, name=pa.string(), until=pa.float64(), is_back=pa.bool_())
    keys = [(key,) for person in orders.people for key in person.executions]
    _table(db, "ordered_executions", keys, execution_key=pa.string())
    age = orders.before, orders.before and min(orders.before, time.time() - _SILENT_SECONDS)
    _table(db, "ordered_age", [age], before=pa.float64(), silent_before=pa.float64())
    for name in _STEPS:
        db.execute(f"create or replace temp table {name} as {sql_files.query(name)}")
    return Due(*db.execute(sql_files.query("forecast")).fetchall()[0])
