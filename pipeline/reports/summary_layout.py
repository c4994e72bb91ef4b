"""The terminal layout of `condorlake summary`."""

from .formats import cell
from .sections import Row, Section
from .terminal import Page, bar

_STAGES = {
    "submit": "Seconds from submission to the grid",
    "pending": "Seconds pending",
    "run": "Seconds running",
    "kickstart": "Seconds by the kickstart record",
    "total": "Seconds in total",
}
_COUNTS = ("submitted", "begun", "succeeded", "failed", "in_flight", "replanned", "finished")


def _ratio_bar(first: float | None, marks: str) -> str:
    """One bar, divided in the ratio of `first` to one."""
    return "" if first is None else bar(first / (1 + first), marks[0]) + bar(1 / (1 + first), marks[1])


def _chart(page: Page, title: str, rows: list[Row], column: str, header: str, bars: list[str]) -> None:
    shown = sorted(
        (row[column], cell(row["jobmanager"]), drawn)
        for row, drawn in zip(rows, bars, strict=True)
        if row[column] is not None
    )
    if shown:
        page.heading(title)
        page.table(["jobmanager", header, ""], [[name, value, drawn] for value, name, drawn in shown])


def _nodes(page: Page, nodes: Section) -> None:
    if not nodes.rows:
        return
    page.heading(nodes.title)
    stages = ("total", "submit", "pending", "run", "kickstart")
    rows = [
        [
            row["node"],
            f"{row['cluster_id']}.{row['proc_id']}{'*' if row['is_replanned'] else ''}",
            row["submitted_at"] and row["submitted_at"].strftime("%m-%d %H:%M"),
            *(row[f"{stage}_seconds"] for stage in stages),
            row["jobmanager"],
        ]
        for row in nodes.rows
    ]
    page.table(["node", "job", "start", "total", "sub", "pend", "run", "kick", "gatekeeper"], rows)
    page.cut(nodes)


def summary(page: Page, sections: dict[str, Section]) -> None:
    managers, ratios = sections["jobmanagers"], sections["ratios"].rows
    if not managers.rows and not sections["breakdown"].rows:
        page.say("No jobs were found. Name an event log, or harvest some.")
    if managers.rows:
        page.heading(managers.title)
        rows = [
            [row.get("jobmanager", "total"), *(row[name] for name in _COUNTS)]
            for row in managers.rows + sections["totals"].rows
        ]
        page.table(
            ["jobmanager", "submit", "begun", "success", "failed", "flight", "replan", "finish"], rows, has_total=True
        )
    _nodes(page, sections["nodes"])
    page.section(sections["node_totals"])
    _chart(page, "Involvement", ratios, "succeeded", "succeeded", [bar(row["involvement"]) for row in ratios])

    for stage, title in _STAGES.items():
        if rows_of_stage := [row for row in sections["stages"].rows if row["stage"] == stage]:
            page.heading(f"{title}, of jobs that succeeded")
            page.table(
                ["jobmanager", "median", "p90", "p95", ""],
                [
                    [
                        row["jobmanager"],
                        row["median_seconds"],
                        row["p90_seconds"],
                        row["p95_seconds"],
                        bar(row["bar_share"]),
                    ]
                    for row in rows_of_stage
                ],
            )
    stacked = [
        "".join(bar(row[f"{stage}_share"], stage[0]) for stage in ("submit", "pending", "run")) for row in ratios
    ]
    _chart(page, "Submit + pending + run", ratios, "stacked_seconds", "seconds", stacked)
    _chart(
        page,
        "Running / pending",
        ratios,
        "run_to_pending",
        "ratio",
        [_ratio_bar(row["run_to_pending"], "rp") for row in ratios],
    )
    overheads = [_ratio_bar(row["kickstart_to_overhead"], "k.") for row in ratios]
    _chart(page, "Kickstart / (total - running)", ratios, "kickstart_to_overhead", "ratio", overheads)

    breakdown = sections["breakdown"]
    for dimension in dict.fromkeys(row["dimension"] for row in breakdown.rows):
        page.heading(f"Seconds per attempt, by {dimension.replace('_', ' ')}")
        page.table(
            ["", "attempts", "pending", "p90", "p95", "run", "p90", "p95"],
            [list(row.values())[1:] for row in breakdown.rows if row["dimension"] == dimension],
        )
