"""The verdict and its items, each with some of its jobs."""

from collections.abc import Callable
from dataclasses import dataclass

import duckdb

from ...warehouse.connection import Connection, literal, scope_of
from ...warehouse.schema import sql_files
from .. import sections
from ..sections import Row
from . import facts

_JOBS_SHOWN = 3


@dataclass(frozen=True)
class Verdict:
    summary: Row  # of sql/reports/attention/1_verdict.sql
    items: list[Row]  # rows of `attention`, with `example_jobs` and the schedd of each, `example_schedds`
    more: int  # items left out
    ended: list[Row]  # if only the news were asked for: the alarms that the latest run no longer saw


def paster(db: Connection) -> Callable[[str, dict[str, object]], str]:
    """Gives paste(query, scope): the query, after the statements that make it give the same in `condorlake sql`."""
    [(own_views,)] = db.execute("select own_views from internal.state").fetchall()
    is_any_replaced = not sql_files.public_relations().keys().isdisjoint(own_views or ())
    schema = "set schema = 'internal';\n" if is_any_replaced else ""

    def paste(query: str, scope: dict[str, object]) -> str:
        variables = "".join(f"set variable {name} = {literal(str(value))};\n" for name, value in scope.items())
        return schema + variables + query.strip()

    return paste


def _examples(db: Connection, query: str) -> list[Row]:
    jobs = f"select distinct {{'cluster_id': cluster_id, 'proc_id': proc_id, 'schedd': schedd}} from ({query}\n)"
    try:
        found = db.execute(f"{jobs} where cluster_id is not null order by all desc limit {_JOBS_SHOWN}").fetchall()
    except (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException):
        return []  # not every alarm is about jobs
    return [job for (job,) in found]


def _is_news(item: Row) -> bool:
    return item["state"] != "continuing" and not item["silenced_until"]


def fetch(db: Connection, most: int | None, only_news: bool = False) -> Verdict:
    """`facts.add` has been called on the database."""
    facts.add_alarms(db)
    found = sections.fetch(db, "attention", wanted=() if only_news else ("verdict", "items"))
    scope, paste, items, ended = scope_of(db), paster(db), found["items"].rows, []
    if only_news:
        items, ended = (list(filter(_is_news, found[name].rows)) for name in ("items", "ended"))
    for item in items[:most]:
        query, examples = item["query"], item.pop("examples")
        if examples is None:
            examples = _examples(db, query) if query else []
        item["example_jobs"] = [f"{job['cluster_id']}.{job['proc_id']}" for job in examples]
        item["example_schedds"] = [job["schedd"] for job in examples]
        item["query"] = query and paste(query, scope)
    return Verdict(found["verdict"].rows[0], items[:most], len(items) - len(items[:most]), ended)
