"""The terminal layout of `condorlake overview`."""

from itertools import groupby

from .formats import cell
from .sections import Section, pivot
from .terminal import Page

TABLES = {
    "running": "Running",
    "pending": "Pending",
    "long_running": "Running for long",
    "restarted": "Restarted",
    "removed": "Removed",
    "held": "Held",
    "unmaterialized": "Not yet materialized",
    "other": "Other",
}
_ALERTS = {
    "long_running": "Jobs running for long",
    "restarted": "Jobs restarted many times",
    "long_walltime": "Pending jobs with a long or missing wall time",
    "removed": "Removed jobs",
    "held": "Held jobs",
}
_IDS_SHOWN = 60


def _table(page: Page, types: list[str | None], lines: dict[str | None, dict[str | None, float]]) -> None:
    """Print jobs by site and job type. Job types that do not fit the page's width continue in another table."""
    room = page.width - min(max(len(site or "total") for site in lines), 28)
    blocks: list[list[str | None]] = [[]]
    used = 0
    for job_type in types:
        width = 1 + max(len(job_type or "total"), *(len(cell(line.get(job_type))) for line in lines.values()))
        if blocks[-1] and used + width > room:
            blocks.append([])
            used = 0
        blocks[-1].append(job_type)
        used += width
    for block in blocks:
        rows = [[site or "total", *(line.get(job_type, 0) for job_type in block)] for site, line in lines.items()]
        page.table(["site", *(job_type or "total" for job_type in block)], rows, has_total=True)


def overview(page: Page, sections: dict[str, Section]) -> None:
    if not sections["snapshots"].rows:
        page.say("No queue snapshot was found. Harvest a pool, or ingest the output of condor_q -long.")
        return
    page.section(sections["snapshots"])
    is_counted = [row["is_counted"] for row in sections["snapshots"].rows]
    if not all(is_counted):
        page.say(
            "A snapshot is not counted once it is stale, or its schedd has left. --at TIME shows an earlier queue."
        )
    if not any(is_counted):
        return
    tables = sections["tables"].tables()
    for name, title in TABLES.items():
        if name in tables:
            page.heading(title)
            _table(page, *pivot(tables[name].rows, name))
            page.cut(tables[name], "site")
        elif name in ("running", "pending"):
            page.heading(title)
            page.say("None.")
    for alert, groups in sections["alerts"].tables().items():
        page.heading(_ALERTS[alert])
        for site, rows in groupby(groups.rows, lambda row: row["site"]):
            page.say(f"{site}:")
            for row in rows:
                ids, more = page.first(row["job_ids"].split(), _IDS_SHOWN)
                rest = f" and {more} more (--limit 0 shows all)" if more else ""
                page.say(f"{row['workflow']} on {cell(row['schedd'])}: {' '.join(ids)}{rest}", 2)
                if alert in ("held", "removed") and row["reason"]:
                    page.say(row["reason"][:400], 4, "dim")
        page.cut(groups, "group")
