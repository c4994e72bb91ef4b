"""Store the rows of the views that sum by day, and work out again only the days that have changed.

Such a view X has the header `-- write: kept by day`, and a column `day`. Its file becomes the view X_computed, and its
rows are stored in the table X_kept. X itself reads that table if it is asked for whole days of the warehouse's time
zone, and else reads X_computed.
"""

from collections.abc import Collection
from datetime import date

from ..connection import Connection
from ..schema import sql_files
from ..schema.sql_files import SqlFile
from . import days

MACROS = ["asks_for_whole_days", "is_day_in_period"]  # those that `choice` calls


def is_kept(file: SqlFile) -> bool:
    return file.header.get("write") == "kept by day"


def views() -> list[SqlFile]:
    return list(filter(is_kept, sql_files.of_kind("views")))


def table(view: SqlFile) -> str:
    return f"{view.name}_kept"


def computed(view: SqlFile) -> str:
    return f"{view.name}_computed"


def choice(view: SqlFile) -> str:
    return (
        f"select * from internal.{table(view)} where asks_for_whole_days() and is_day_in_period(day)"
        f" union all select * from internal.{computed(view)} where not asks_for_whole_days()"
    )


def _in_order() -> list[SqlFile]:
    """One may read another, which then reaches fewer files."""
    return sorted(views(), key=lambda view: len(sql_files.reached_from([view.name])))


def update(db: Connection, outdated: Collection[str], after_run: int) -> None:
    """Work out every day of the `outdated` views, and of the others the days that loads after that run have changed.

    `db` is in the warehouse's time zone.
    """
    cuts: list[date] | None = None
    for view in _in_order():
        stored = f"internal.{table(view)}"
        insert = f"insert into {stored} from internal.{computed(view)}"
        changed = None if view.name in outdated else days.changed(db, view.name, after_run)
        if changed is None:
            db.execute(f"truncate {stored}")
            if days.has_rows_to_date(db, view):
                cuts = days.cuts(db) if cuts is None else cuts
                for _ in days.all_of_them(db, cuts):
                    db.execute(insert)
            continue
        for stretch in days.narrowed_to(db, changed):
            delete = f"delete from {stored} where day between $1 and $2 or (day is null and $1 is null)"
            db.execute(delete, [stretch[0], stretch[-1]])
            db.execute(insert)
