"""The verdict and its items, each with some of its jobs; and the same as plain text for mail."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass

import duckdb

from ...warehouse.connection import Connection, literal, scope_of
from ...warehouse.schema import sql_files
from .. import sections
from ..formats import cell, escape_controls
from ..sections import Row
from . import facts

URGENCIES = {1: "Act now", 2: "Today", 3: "When there is time"}

_JOBS_SHOWN = 3


@dataclass(frozen=True)
class Verdict:
    summary: Row  # of sql/reports/attention/1_verdict.sql
    items: list[Row]  # rows of `attention`, with `example_jobs`
    more: int  # items left out


def paster(db: Connection) -> Callable[[str, dict[str, object]], str]:
    """Gives paste(query, scope): the query, after the statements that make it give the same in `condorlake sql`."""
    [(own_views,)] = db.execute("select own_views from internal.state").fetchall()
    is_any_replaced = not sql_files.public_relations().keys().isdisjoint(own_views or ())
    schema = "set schema = 'internal';\n" if is_any_replaced else ""

    def paste(query: str, scope: dict[str, object]) -> str:
        variables = "".join(f"set variable {name} = {literal(str(value))};\n" for name, value in scope.items())
        return schema + variables + query.strip()

    return paste


def _example_jobs(db: Connection, query: str) -> list[str]:
    ids = f"select distinct cluster_id, proc_id from ({query}\n) where cluster_id is not null order by all desc"
    try:
        found = db.execute(f"{ids} limit {_JOBS_SHOWN}").fetchall()
    except (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException):
        return []  # not every alarm is about jobs
    return [f"{cluster}.{proc}" for cluster, proc in found]


def fetch(db: Connection, most: int | None) -> Verdict:
    """`facts.add` has been called on the database."""
    facts.add_alarms(db)
    found, scope, paste = sections.fetch(db, "attention"), scope_of(db), paster(db)
    items = found["items"].rows[:most]
    for item in items:
        query = item["query"]
        if item["example_jobs"] is None:
            item["example_jobs"] = _example_jobs(db, query) if query else []
        item["query"] = query and paste(query, scope)
    return Verdict(found["verdict"].rows[0], items, len(found["items"].rows) - len(items))


def _paragraph(text: str, first: str = "", rest: str = "") -> str:
    """Paths and names are never split, so that they can be copied."""
    words = " ".join(escape_controls(text).split())
    return textwrap.fill(
        words, 78, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )


def as_text(verdict: Verdict, owner: str | None = None) -> str:
    summary, urgency, indent = verdict.summary, None, "    "
    lines = [_paragraph(summary["verdict"])]
    lines += [_paragraph(summary[name]) for name in ("as_of", "harvest")]
    lines += [_paragraph(f"Only the jobs of {owner}.")] if owner else []
    for item in verdict.items:
        if item["urgency"] != urgency:
            urgency = item["urgency"]
            lines += ["", URGENCIES.get(urgency, f"Urgency {urgency}").upper()]
        count = f" ({item['how_many']:,})" if (item["how_many"] or 0) > 1 else ""
        lines += ["", _paragraph(f"{cell(item['what'])}{count}", "  * ", indent)]
        lines += [_paragraph(item["detail"], indent, indent)] if item["detail"] else []
        lines += [f"{indent}For example: {cell(item['example_jobs'])}"] if item["example_jobs"] else []
        lines += [indent + escape_controls(item["query"]).replace(";\n", f";\n{indent}")] if item["query"] else []
    lines += ["", f"{verdict.more:,} more are not shown; --limit 0 shows all."] if verdict.more else []
    if any(item["query"] for item in verdict.items):
        lines += ["", "To list what is behind an item, paste its query into `condorlake sql -`."]
    return "\n".join(lines)
