"""The terminal layout of each report."""

from collections.abc import Callable

from .formats import cell, duration
from .queue_layout import overview
from .sections import Row, Section
from .summary_layout import summary
from .terminal import Page

_PATH_NODES = 8
_CAUSES_IN_FULL = 2
_CAUSES_SHOWN = 6


def resources(page: Page, sections: dict[str, Section]) -> None:
    if not any(section.rows for section in sections.values()):
        page.say("No finished jobs or machines were found.")
    page.section(sections["usage"])
    page.section(
        sections["memory"], owner="owner", batch="batch", jobs="jobs", request_memory_mb="request",
        peak_memory_mb="peak", suggested_memory_mb="suggest", saved_memory_gib_hours="saves GiB h",
    )  # fmt: skip
    hours = ("allocated", "useful", "idle", "evicted", "failed", "unmeasured")
    for dimension in dict.fromkeys(row["dimension"] for row in sections["waste"].rows):
        rows = [row for row in sections["waste"].rows if row["dimension"] == dimension]
        name = dimension.replace("_", " ")
        page.heading(f"Core-hours by {name}" if dimension != "pool" else "Core-hours")
        page.table(["", *hours], [[row["label"], *(row[f"{part}_core_hours"] for part in hours)] for row in rows])
        unused = ("unused_memory_gib_hours", "gpu_hours", "unused_gpu_hours")
        page.heading(f"Unused memory and GPUs by {name}" if dimension != "pool" else "Unused memory and GPUs")
        page.table(
            ["", "unused GiB h", "GPU h", "unused GPU h"], [[row["label"], *map(row.get, unused)] for row in rows]
        )
    page.section(sections["idle_gpus"])
    page.section(sections["machines"])


def cause_line(row: Row) -> str:
    facts = [
        row["cause"].replace("_", " "),
        row["exit_code"] is not None and f"exit code {row['exit_code']}",
        row["exit_signal"] is not None and f"signal {row['exit_signal']}",
        row["kickstart_exit_code"] and f"kickstart exit code {row['kickstart_exit_code']}",
        row["attempts"] > 1 and f"{row['attempts']} attempts",
        row["cluster_id"] and f"job {row['cluster_id']}.{row['proc_id']}",
        row["site"] and f"at {row['site']}",
        row["blocked_nodes"] and f"blocks {row['blocked_nodes']}",
    ]
    return f"{row['node'] or 'The DAG itself'}: {', '.join(fact for fact in facts if fact)}"


def _cause(page: Page, row: Row, in_full: bool) -> None:
    page.say(cause_line(row), 2, "bold red")
    if not in_full:
        page.say(f"| {row['headline']}", 4)
        return
    if row["inner_dag_path"]:
        page.say(f"inside {row['inner_dag_path']}: {row['inner_node'] or 'the DAG itself'}, {row['inner_cause']}", 4)
    for line in (row["evidence"] or "").split("\n"):
        page.say(f"| {line}", 4)
    if row["evidence_path"]:
        page.say(f"from {row['evidence_path']}", 4, "dim")
    page.say(f"-> {row['advice']}", 4)


def diagnose(page: Page, sections: dict[str, Section]) -> None:
    paths = {run["dag_path"] for run in sections["runs"].rows}
    for run in sections["runs"].rows:
        is_inner = run["parent_dag_path"] in paths
        if is_inner and run["status"] == "succeeded":
            continue
        page.heading(f"{run['dag_path']}: {run['status']}" + f" by {run['signal']}" * bool(run["signal"]))
        counts = [
            f"{run[f'{state}_nodes']} {state}" for state in ("done", "failed", "blocked") if run[f"{state}_nodes"]
        ]
        nodes = ", ".join([f"{run['nodes']} in all"] * bool(run["nodes"]) + counts) or "unknown"
        page.say(f"Nodes: {nodes}. Execution {run['executions']}, from {cell(run['started_at'])[:16]}.", 2)
        causes = [row for row in sections["causes"].rows if row["dag_path"] == run["dag_path"]]
        # What an outer DAG has just quoted is not quoted again.
        quoted = {(row["inner_dag_path"], row["inner_node"]) for row in sections["causes"].rows if is_inner}
        for at, row in enumerate(causes[:_CAUSES_SHOWN]):
            _cause(page, row, at < _CAUSES_IN_FULL and (row["dag_path"], row["node"]) not in quoted)
        if len(causes) > _CAUSES_SHOWN:
            page.say(f"{len(causes) - _CAUSES_SHOWN} more causes; --format csv lists them all.", 2, "dim")
        if run["critical_path"]:
            path = run["critical_path"]
            shown = path if len(path) <= _PATH_NODES else [*path[:3], f"({len(path) - 6} more)", *path[-3:]]
            lost = f" Lost to retries: {duration(run['retry_seconds'])}." * bool(run["retry_seconds"])
            page.say(f"Critical path, {duration(run['critical_path_seconds'])}: {' > '.join(shown)}.{lost}", 2, "dim")
    page.cut(sections["causes"])


def failures(page: Page, sections: dict[str, Section]) -> None:
    if not sections["causes"].rows:
        page.say("The warehouse holds no failed DAG.")
    for row in sections["causes"].rows:
        page.heading(f"{cell(row['failed_at'])} {row['dag_status']} {row['dag_path']}")
        _cause(page, row, False)
    page.cut(sections["causes"])
    page.section(sections["signatures"], failures="failures", dags="DAGs", cause="cause", signature="message")


def job(page: Page, sections: dict[str, Section]) -> None:
    for row in sections["job"].rows:
        page.heading(f"Job {row['cluster_id']}.{row['proc_id']} on {row['schedd'] or 'an unknown schedd'}")
        for name, value in row.items():
            if value is not None and name not in ("cluster_id", "proc_id", "schedd"):
                page.say(f"{name.replace('_', ' ')}: {cell(value)}", 2)
    for name in ("timeline", "attempts", "resources"):
        page.section(sections[name])
    diagnosis(page, sections["diagnosis"])


def diagnosis(page: Page, section: Section) -> None:
    if section.rows:
        page.heading(section.title)
    for row in section.rows:
        _cause(page, row, True)


def status(page: Page, sections: dict[str, Section]) -> None:
    page.heading(sections["sources"].title)
    for row in sections["sources"].rows:
        state = "STALE" if row["is_stale"] else "failed" if row["error"] else "ok"
        page.say(f"{state:6} {row['source']}", 0, "red" if row["is_stale"] else "")
        page.say(
            f"last read {cell(row['read_at']) if row['read_at'] else 'never'}"
            + f"; {row['error']}" * bool(row["error"]),
            7,
            "dim",
        )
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


LAYOUTS: dict[str, Callable[[Page, dict[str, Section]], None]] = {
    layout.__name__: layout for layout in (overview, summary, resources, diagnose, failures, job, status)
}
