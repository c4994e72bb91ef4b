"""The terminal layout of `condorlake summary`."""

from .formats import cell, duration, in_unit
from .sections import Section
from .terminal import BAR_CHARS, Page, bar

_STAGES = {
    "submit": "Time from submission to the grid",
    "pending": "Time pending",
    "run": "Time running",
    "kickstart": "Time by the kickstart record",
    "total": "Time in total",
}
_DIMENSIONS = {"acct_group": "group", "size": "size of request"}
_SPREAD = ("median", "p90", "p95")
_SHORTEST_BAR = 8
_COUNTS = ("submitted", "begun", "succeeded", "failed", "in_flight", "replanned", "finished")


def _ratio_bar(first: float | None, marks: str) -> str:
    """One bar, divided in the ratio of `first` to one."""
    return "" if first is None else bar(first / (1 + first), marks[0]) + bar(1 / (1 + first), marks[1])


def _chart(page: Page, title: str, ratios: Section, column: str, header: str, bars: list[str]) -> None:
    shown = sorted(
        (row[column], cell(row["jobmanager"]), drawn)
        for row, drawn in zip(ratios.rows, bars, strict=True)
        if row[column] is not None
    )
    if shown:
        page.heading(title)
        page.table(["jobmanager", header, ""], [[name, in_unit(value, column), drawn] for value, name, drawn in shown])
        page.cut(ratios)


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
            row["jobmanager"],
            *(duration(row[f"{stage}_seconds"]) for stage in stages),
        ]
        for row in nodes.rows
    ]
    headers = ["node", "job", "start", "gatekeeper", "total", "sub", "pend", "run", "kick"]
    page.wide_table(headers, rows, keys=2, split=4)
    page.cut(nodes)


def _stage(page: Page, title: str, stage: Section) -> None:
    headers = ["jobmanager", *_SPREAD]
    rows = [[row["jobmanager"], *(duration(row[f"{name}_seconds"]) for name in _SPREAD)] for row in stage.rows]
    chars = min(max(page.spare_width(headers, rows) - 1, _SHORTEST_BAR), BAR_CHARS)
    bars = [bar(row["bar_share"], chars=chars) for row in stage.rows]
    page.heading(f"{title}, of jobs that succeeded")
    page.table([*headers, ""], [[*row, drawn] for row, drawn in zip(rows, bars, strict=True)])
    page.cut(stage)


def _breakdown(page: Page, dimension: str, breakdown: Section) -> None:
    columns = [f"{stage}_{name}_seconds" for stage in ("pending", "run") for name in _SPREAD]
    rows = [[row["label"], row["attempts"], *(duration(row[name]) for name in columns)] for row in breakdown.rows]
    page.heading(f"Time per attempt, by {_DIMENSIONS.get(dimension, dimension.replace('_', ' '))}")
    page.wide_table(["", "attempts", "pending", "p90", "p95", "run", "p90", "p95"], rows, keys=1, split=5)
    page.cut(breakdown)


def summary(page: Page, sections: dict[str, Section]) -> None:
    managers, ratios = sections["jobmanagers"], sections["ratios"]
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
        page.cut(managers)
    _nodes(page, sections["nodes"])
    page.section(sections["node_totals"])
    _chart(page, "Involvement", ratios, "succeeded", "succeeded", [bar(row["involvement"]) for row in ratios.rows])

    stages = sections["stages"].tables()
    for stage, title in _STAGES.items():
        if stage in stages:
            _stage(page, title, stages[stage])
    stacked = [
        "".join(bar(row[f"{stage}_share"], stage[0]) for stage in ("submit", "pending", "run")) for row in ratios.rows
    ]
    _chart(page, "Submit + pending + run", ratios, "stacked_seconds", "time", stacked)
    waits = [_ratio_bar(row["run_to_pending"], "rp") for row in ratios.rows]
    _chart(page, "Running / pending", ratios, "run_to_pending", "ratio", waits)
    overheads = [_ratio_bar(row["kickstart_to_overhead"], "k.") for row in ratios.rows]
    _chart(page, "Kickstart / (total - running)", ratios, "kickstart_to_overhead", "ratio", overheads)

    for dimension, breakdown in sections["breakdown"].tables().items():
        _breakdown(page, dimension, breakdown)
