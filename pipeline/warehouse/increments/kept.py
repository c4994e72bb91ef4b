"""Keep the rows of the views that sum by day, and work out again only the days that have changed.

Such a view has a column `day`, and a header line `-- kept by: SUBJECT`. It gives the kept rows if it is asked for whole
days in the warehouse's time zone, and otherwise works them out as its file says.
"""

from .. import sql_files
from ..connection import Connection, literal
from ..sql_files import SqlFile
from . import days


def _table(view: SqlFile) -> str:
    return f"internal.kept_{view.name.removeprefix('internal.')}"


def views() -> list[SqlFile]:
    return [view for view in sql_files.folder("views").values() if "kept by" in view.header]


def reading_kept(db: Connection, zone: str, view: SqlFile, text: str) -> str:
    """Make the view's table, empty. Gives the view's `text`, changed to read that table where it can."""
    if "kept by" not in view.header:
        return text
    db.execute(f"create or replace table {_table(view)} as from (\n{text}) limit 0")
    db.execute(f"comment on table {_table(view)} is {literal(f'One row per row of {view.name}, in {zone}.')}")
    is_kept = f"asks_for_whole_days({literal(zone)})"
    return (
        f"select * from {_table(view)} where {is_kept}"
        " and (getvariable('since') is null or day >= getvariable('since')::timestamptz::date)"
        " and (getvariable('until') is null or day <= getvariable('until')::timestamptz::date)"
        f" union all select * from (\n{text}) where not {is_kept}"
    )


def update(db: Connection, displaced: set[str], after_run: int | None) -> None:
    """For the days that loads after that run have changed; for all if the tables are new. `db` is in their zone."""
    db.execute("set variable is_summing = true")
    cuts = days.cuts(db) if after_run is None else []
    for view in views():
        insert = f"insert into {_table(view)} from {'internal.' * (view.name in displaced)}{view.name}"
        if after_run is None:
            for _ in days.all_of_them(db, cuts):
                db.execute(insert)
            continue
        for stretch in days.narrowed_to(db, days.changed(db, view.header["kept by"], after_run)):
            db.execute(
                f"delete from {_table(view)} where day between $1 and $2 or (day is null and $1 is null)",
                [stretch[0], stretch[-1]],
            )
            db.execute(insert)
    db.execute("reset variable is_summing")
