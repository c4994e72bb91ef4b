"""The terminal layouts of `diagnose` and `job`."""

from collections.abc import Sequence

from .formats import cell, duration
from .sections import Row, Section
from .terminal import Page

_PATH_NODES = 8
_CAUSES_IN_FULL = 2
_CAUSES_SHOWN = 6
_GROUPS_SHOWN = 30
UNMATCHABLE_ADVICE = "Ask for less, with condor_qedit or by submitting anew. To see what each requirement matches, run:"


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


def _explanation(page: Page, row: Row) -> None:
    for line in (row["evidence"] or "").split("\n"):
        page.say(f"| {line}", 4)
    if row["evidence_path"]:
        page.say(f"from {row['evidence_path']}", 4, "dim")
    page.say(f"-> {row['advice'].removesuffix(row['next_command'] or '')}", 4)
    if row["next_command"]:
        page.command(row["next_command"], 7)


def _cause(page: Page, row: Row, in_full: bool) -> None:
    page.say(cause_line(row), 2, "bold red")
    if not in_full:
        page.say(f"| {row['headline']}", 4)
        return
    if row["inner_dag_path"]:
        page.say(f"inside {row['inner_dag_path']}: {row['inner_node'] or 'the DAG itself'}, {row['inner_cause']}", 4)
    _explanation(page, row)


def jobs_line(row: Row) -> str:
    """What became of a job, or of a group of jobs."""
    what = {
        "held": "held" if row["is_queued"] else "held, then removed",
        "removed": "removed",
        "job_exit": f"failed with exit code {row['exit_code']}",
        "job_signal": f"died on signal {row['exit_signal']}",
    }[row["cause"]]
    if row.get("jobs", 1) == 1:
        return f"Job {row['cluster_id']}.{row['proc_id']}: {what}"
    return f"{row['jobs']:,} jobs ({row['job_ids']}): {what}"


def example_words(row: Row) -> str:
    """A group of jobs has the evidence and figures of one of them."""
    return f"Job {row['cluster_id']}.{row['proc_id']}, for example:" if row.get("jobs", 1) > 1 else ""


def unmatchable_line(row: Row) -> str:
    which = f"{row['jobs']:,} idle jobs, such as" if row["jobs"] > 1 else "Idle job"
    return (
        f"{which} {row['cluster_id']}.{row['proc_id']}, cannot start on any machine that is known: {row['reason']}."
        f" The wait has lasted {duration(row['idle_seconds'])}."
    )


def _job_cause(page: Page, row: Row) -> None:
    page.say(f"{jobs_line(row)}, as of {cell(row['known_at'])}", 2, "bold red")
    if example := example_words(row):
        page.say(example, 4, "dim")
    _explanation(page, row)


def _plain_jobs(page: Page, rows: Sequence[Row]) -> None:
    for schedd in dict.fromkeys(row["schedd"] for row in rows):
        page.heading(f"Jobs on {schedd}" if schedd else "Jobs")
        for row in (row for row in rows if row["schedd"] == schedd):
            _job_cause(page, row)


def diagnose(page: Page, sections: dict[str, Section]) -> None:
    paths = {run["dag_path"] for run in sections["runs"].rows}
    for run in sections["runs"].rows:
        is_inner = run["parent_dag_path"] in paths
        if is_inner and run["status"] == "succeeded":
            continue
        page.heading(f"{run['dag_path']}: {run['status']}" + (f" by {run['signal']}" if run["signal"] else ""))
        counts = [
            f"{run[f'{state}_nodes']} {state}" for state in ("done", "failed", "blocked") if run[f"{state}_nodes"]
        ]
        nodes = ", ".join([f"{run['nodes']} in all", *counts] if run["nodes"] else counts) or "unknown"
        page.say(f"Nodes: {nodes}. Execution {run['executions']}, from {cell(run['started_at'])[:16]}.", 2)
        causes = [row for row in sections["causes"].rows if row["dag_path"] == run["dag_path"]]
        # What an outer DAG has just quoted is not quoted again.
        quoted = {(row["inner_dag_path"], row["inner_node"]) for row in sections["causes"].rows if is_inner}
        first_causes, more = page.first(causes, _CAUSES_SHOWN)
        for at, row in enumerate(first_causes):
            is_new = at < _CAUSES_IN_FULL or row["remedy"] not in {earlier["remedy"] for earlier in causes[:at]}
            _cause(page, row, is_new and (row["dag_path"], row["node"]) not in quoted)
        if more:
            page.say(f"{more:,} more causes; --limit 0 shows all.", 2, "dim")
        if run["critical_path"]:
            path = run["critical_path"]
            shown = path if len(path) <= _PATH_NODES else [*path[:3], f"({len(path) - 6} more)", *path[-3:]]
            lost = f" Lost to retries: {duration(run['retry_seconds'])}." if run["retry_seconds"] else ""
            page.say(f"Critical path, {duration(run['critical_path_seconds'])}: {' > '.join(shown)}.{lost}", 2, "dim")
    page.cut(sections["runs"], "DAG")
    page.cut(sections["causes"], "cause")
    groups, more = page.first(sections["jobs"].rows, _GROUPS_SHOWN)
    _plain_jobs(page, groups)
    if more:
        page.say("There are more groups of jobs; --limit 0 shows all.", 2, "dim")
    else:
        page.cut(sections["jobs"], "group")
    if not paths and not sections["jobs"].rows:
        page.say("No DAG was found, and no job that is held, was removed or failed.")


def _letter(page: Page, sections: dict[str, Section]) -> None:
    """One owner's failures, as a letter that the operator can send them. It does not mention condorlake."""
    [recipient], causes, jobs = sections["recipient"].rows, sections["causes"].rows, sections["jobs"].rows
    waiting, as_of = sections["unmatchable"].rows, f"As of {cell(recipient['read_at'])}"
    if not causes and not jobs and not waiting:
        page.say(f"{as_of}, no failed DAG and no held, failed or unmatchable job of {recipient['owner']} is known.")
        return
    page.say(
        f"Hello {recipient['owner']},\n\n{as_of}, this is what went wrong with your HTCondor work, and what to do."
    )
    quoted = {(row["inner_dag_path"], row["inner_node"]) for row in causes}
    shown = [row for row in causes if (row["dag_path"], row["node"]) not in quoted]
    for path in dict.fromkeys(row["dag_path"] for row in shown):
        own = [row for row in shown if row["dag_path"] == path]
        page.heading(f"DAG {path}: {own[0]['dag_status']}, {cell(own[0]['failed_at'])}")
        for row in own:
            _cause(page, row, True)
    _plain_jobs(page, jobs)
    for row in waiting:
        page.heading(f"Idle jobs of {row['batch']}" if row["batch"] else "Idle jobs")
        page.say(unmatchable_line(row), 2)
        page.say(f"-> {UNMATCHABLE_ADVICE}", 4)
        page.command(row["next_command"], 7)
    if any(sections[name].is_cut for name in ("causes", "jobs", "unmatchable")):
        page.heading("There are more failures than these.")


def failures(page: Page, sections: dict[str, Section]) -> None:
    if sections["recipient"].rows:
        _letter(page, sections)
        return
    if not sections["causes"].rows:
        page.say("The warehouse holds no failed DAG.")
    for row in sections["causes"].rows:
        page.heading(f"{cell(row['failed_at'])} {row['dag_status']} {row['dag_path']}")
        _cause(page, row, False)
    page.cut(sections["causes"], "cause")
    page.section(sections["signatures"], failures="failures", dags="DAGs", cause="cause", signature="message")


def job(page: Page, sections: dict[str, Section]) -> None:
    for row in sections["job"].rows:
        page.heading(f"Job {row['cluster_id']}.{row['proc_id']} on {row['schedd'] or 'an unknown schedd'}")
        for name, value in row.items():
            if value is not None and name not in ("cluster_id", "proc_id", "schedd"):
                page.say(f"{name.replace('_', ' ')}: {cell(value)}", 2)
    for name in ("timeline", "attempts", "resources"):
        page.section(sections[name])
    diagnosis(page, sections)


def diagnosis(page: Page, sections: dict[str, Section]) -> None:
    """Why one job failed. If its DAG has a diagnosis of it, only that is shown, since the DAG knows the submit file."""
    of_dag = sections["diagnosis"]
    diagnosed_by_dag = {(row["cluster_id"], row["proc_id"]) for row in of_dag.rows}
    for row in sections["cause"].rows:
        if (row["cluster_id"], row["proc_id"]) not in diagnosed_by_dag:
            page.heading(sections["cause"].title)
            _job_cause(page, row)
    if of_dag.rows:
        page.heading(of_dag.title)
    for row in of_dag.rows:
        _cause(page, row, True)
    page.cut(of_dag, "cause")
