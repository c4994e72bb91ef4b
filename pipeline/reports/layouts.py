"""The terminal layout of each report."""

from collections.abc import Callable

from .diagnosis_layout import diagnose, failures, job
from .formats import cell
from .morning import words
from .queue_layout import overview
from .sections import Section
from .statement.layout import statement
from .summary_layout import summary
from .terminal import Page


def resources(page: Page, sections: dict[str, Section]) -> None:
    if not any(section.rows for section in sections.values()):
        page.say("No finished jobs or machines were found.")
    page.section(sections["usage"])
    page.section(
        sections["memory_by_owner"], owner="owner", jobs="jobs", wasted_gib_hours="wasted GiB h",
        unadvised_gib_hours="of it without advice", saved_memory_gib_hours="advice saves",
    )  # fmt: skip
    page.section(
        sections["memory"], owner="owner", batch="batch", jobs="jobs", request_memory_mb="request",
        peak_memory_mb="peak", suggested_memory_mb="suggest", saved_memory_gib_hours="saves GiB h",
    )  # fmt: skip
    page.section(
        sections["no_memory_advice"], owner="owner", batch="batch", request_memory_mb="request",
        wasted_gib_hours="wasted GiB h", no_advice_reason="why",
    )  # fmt: skip
    page.section(
        sections["cores"], owner="owner", batch="batch", jobs="jobs", request_cpus="request",
        peak_busy_cores="peak", suggested_cpus="suggest", saved_core_hours="saves core h",
    )  # fmt: skip
    page.section(
        sections["core_overuse"], owner="owner", batch="batch", jobs="jobs", request_cpus="request",
        busy_cores="busy", suggested_cpus="suggest", excess_core_hours="excess core h",
    )  # fmt: skip
    hours = ("allocated", "useful", "idle", "evicted", "failed", "unmeasured")
    for dimension, waste in sections["waste"].tables().items():
        rows, name = waste.rows, dimension.replace("_", " ")
        page.heading(f"Core-hours by {name}" if dimension != "pool" else "Core-hours")
        page.table(["", *hours], [[row["label"], *(row[f"{part}_core_hours"] for part in hours)] for row in rows])
        page.cut(waste)
        unused = ("unused_memory_gib_hours", "gpu_hours", "unused_gpu_hours")
        page.heading(f"Unused memory and GPUs by {name}" if dimension != "pool" else "Unused memory and GPUs")
        page.table(
            ["", "unused GiB h", "GPU h", "unused GPU h"], [[row["label"], *map(row.get, unused)] for row in rows]
        )
        page.cut(waste)


def usage(page: Page, sections: dict[str, Section]) -> None:
    rows, [total] = sections["usage"].rows, sections["total"].rows
    if not rows:
        page.say("No hours were found. They come from history, epoch history, logs and queue snapshots.")
        return
    hours = {
        "core_hours": "core h", "gpu_hours": "GPU h", "cpu_hours": "CPU h", "memory_gib_hours": "GiB h",
        "estimated_core_hours": "estimated core h",
    }  # fmt: skip
    labels = [name for name in sections["usage"].columns if name not in hours]
    page.heading(f"Hours in slots, {total['first_day']} to {total['last_day']}")
    lines = [[*(row[name] or "(none)" for name in labels), *map(row.get, hours)] for row in rows]
    last = ["total", *[""] * (len(labels) - 1), *map(total.get, hours)]
    page.table([*(name.removeprefix("acct_") for name in labels), *hours.values()], [*lines, last], has_total=True)
    page.cut(sections["usage"])
    if total["estimated_core_hours"]:
        page.say(
            "Estimated hours are part of the core-hours. Jobs' ads have them, but no record of an attempt does, so"
            " their day and size may be off. Epoch history or the jobs' logs make them exact.",
            style="dim",
        )
    if sections["limits"].rows:
        page.heading(sections["limits"].title)
    for row in sections["limits"].rows:
        page.say(row["sentence"], 2)
    page.cut(sections["limits"])


def status(page: Page, sections: dict[str, Section]) -> None:
    page.heading(sections["sources"].title)
    for row in sections["sources"].rows:
        state = "STALE" if row["is_stale"] else "failed" if row["error"] else "ok"
        page.say(f"{state:6} {row['source']}", 0, "red" if row["is_stale"] else "")
        error = f"; {row['error']}" if row["error"] else ""
        page.say(f"last read {cell(row['read_at']) if row['read_at'] else 'never'}{error}", 7, "dim")
    page.cut(sections["sources"])
    page.section(sections["runs"])
    if "contents" in sections:
        page.section(sections["contents"])
        page.section(sections["issues"])
        if sections["gaps"].rows:
            page.heading(sections["gaps"].title)
        for row in sections["gaps"].rows:
            page.say(f"gap    {row['path']}: {row['reason']}")
        page.cut(sections["gaps"])


def incidents(page: Page, sections: dict[str, Section]) -> None:
    section = sections["incidents"]
    page.say(section.title if section.rows else "No incident is on record.", style="bold")
    for line in "\n".join(words.incidents(section.rows)).splitlines():
        page.command(line)
    page.cut(section)


_LAYOUTS: dict[str, Callable[[Page, dict[str, Section]], None]] = {
    layout.__name__: layout
    for layout in (overview, summary, resources, usage, statement, diagnose, failures, job, status, incidents)
}


def show(page: Page, report: str, sections: dict[str, Section]) -> None:
    """The sections that have a layout of their own, then each of the others as a table."""
    if report in _LAYOUTS:
        _LAYOUTS[report](page, sections)
    for section in sections.values():
        if not section.has_own_layout:
            page.section(section)
