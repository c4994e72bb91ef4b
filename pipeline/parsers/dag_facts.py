"""A DAG run's files to rows. What failed, and why, is decided in SQL."""

from dataclasses import astuple, replace
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa

from . import dag_bundle, dag_language, dagman_out, evidence, limits, stamps
from .dag_bundle import File

_TEXT, _INT, _FLAG, _TIME = pa.string(), pa.int64(), pa.bool_(), pa.timestamp("s", "UTC")


def _schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(list(columns.items()))


SCHEMAS = {
    "executions": _schema(
        execution_key=_TEXT, ordinal=_INT, started_at=_TIME, last_line_at=_TIME, dagman_cluster_id=_INT,
        version=_TEXT, exit_status=_INT, signal=_TEXT, nodes=_INT, is_recovery=_FLAG, has_rescue=_FLAG,
        has_dag_file=_FLAG, error=_TEXT,
    ),
    "steps": _schema(
        execution_key=_TEXT, line=_INT, logged_at=_TIME, kind=_TEXT, node=_TEXT, attempt=_INT, cluster_id=_INT,
        proc_id=_INT, code=_INT, message=_TEXT, is_replayed=_FLAG,
    ),
    "nodes": _schema(
        node=_TEXT, kind=_TEXT, submit_file=_TEXT, subdag_path=_TEXT, is_noop=_FLAG, is_premarked=_FLAG,
        max_retries=_INT, has_post=_FLAG,
    ),
    "links": _schema(link=_INT, parents=pa.list_(_TEXT), children=pa.list_(_TEXT), is_weak=_FLAG),
    "evidence": _schema(
        execution_key=_TEXT, node=_TEXT, attempt=_INT, role=_TEXT, path=_TEXT, quote=_TEXT, headline=_TEXT,
        site=_TEXT, kickstart_seconds=pa.float64(), exit_code=_INT, exit_signal=_INT,
    ),
    "logs": _schema(log_path=_TEXT),
}  # fmt: skip

Rows = dict[str, list[tuple[Any, ...]]]


def _evidence(file: File) -> evidence.Evidence:
    found = evidence.read(file.role, file.text)
    if file.name == dag_bundle.SHARED and found.quote:
        return replace(found, quote=f"[Other nodes write to this file too; these may be their words.]\n{found.quote}")
    return found


def extract(dag_path: str, files: list[File], zone: str, year: int | None, modified_at: float) -> Rows:
    """Rows in the order of SCHEMAS' columns."""

    @cache
    def at(stamp: str | None) -> int | None:
        return stamps.seconds(stamp, ZoneInfo(zone), year, modified_at) if stamp else None

    executions = dagman_out.parse("\n".join(file.text for file in files if file.role == "dagman_out"))
    latest = executions[-1] if executions else None
    where = dag_bundle.layout(dag_path, latest)
    try:
        dag = dag_bundle.structure(where, latest, {file.name: file.text for file in files if file.role == "dag"}.get)
    except limits.LimitError:
        dag = dag_language.Dag()  # reported when the files were read

    return {
        "executions": [
            (
                run.key, ordinal, at(run.started), at(run.last_stamp), run.cluster, run.version, run.exit_status,
                run.signal, run.nodes, run.is_recovery, run.rescue is not None, bool(dag.nodes),
                "\n".join(dict.fromkeys(run.errors))[: limits.EVIDENCE_CHARS] or None,
            )
            for ordinal, run in enumerate(executions)
        ],
        "steps": [(run.key, step.line, at(step.stamp), *step[2:]) for run in executions for step in run.steps],
        "nodes": [
            (
                node.name, "subdag" if node.subdag and node.kind == "job" else node.kind,
                None if node.description else node.submit, node.subdag and where.places(node.subdag)[0],
                node.is_noop, node.is_done, node.retries, "post" in node.scripts,
            )
            for node in dag.nodes.values()
        ],
        "links": [(number, link.parents, link.children, link.is_weak) for number, link in enumerate(dag.links)],
        "evidence": [
            (file.execution, file.node, file.attempt, file.role, file.path, *astuple(_evidence(file)))
            for file in files
            if file.node is not None
        ],
        "logs": [(file.path,) for file in files if file.role == "log"],
    }  # fmt: skip


def tables(runs: list[tuple[int, str, Rows]]) -> dict[str, pa.Table]:
    """From (stream, DAG path, rows) of any number of runs."""
    built = {}
    for name, schema in SCHEMAS.items():
        rows = [row for _, _, own in runs for row in own[name]]
        table = pa.table([pa.array([row[at] for row in rows], field.type) for at, field in enumerate(schema)], schema)
        owners = pa.array([at for at, run in enumerate(runs) for _ in run[2][name]], pa.int32())
        table = table.append_column("stream", pa.array([run[0] for run in runs], _INT).take(owners))
        built[name] = table.append_column("dag_path", pa.array([run[1] for run in runs], _TEXT).take(owners))
    return built
