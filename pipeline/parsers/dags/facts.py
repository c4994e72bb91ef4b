"""Turn the stored files of a DAG run into rows. What failed, and why, is decided in SQL."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import pyarrow as pa

from .. import limits
from . import dagman_out, evidence, language, rerun, stamps
from .files import CAVEATS, NO, File, Layout, first_path, layout, structure

_TEXT, _INT, _FLAG = pa.string(), pa.int64(), pa.bool_()
# `absence` is why there is nothing to quote: empty, missing, unreadable, unset, unresolved, overwritten or stale.
_QUOTE_COLUMNS = {"role": _TEXT, "path": _TEXT, "quote": _TEXT, "headline": _TEXT, "weight": _INT, "absence": _TEXT}

# Models read each as staged_<name>, with `stream` and `dag_path` added.
# A column whose name ends in `stamp` holds a position in dag_stamps.
SCHEMAS: dict[str, dict[str, pa.DataType]] = {
    "readings": {
        "has_dag_file": _FLAG, "has_executions": _FLAG, "home": _TEXT, "submit_arguments": pa.list_(_TEXT),
        "declared_nodes": _INT, "most_join_nodes": _INT,
    },
    "dag_stamps": {"position": _INT, "wall_time": pa.timestamp("us"), "is_utc": _FLAG},
    "executions": {
        "execution_key": _TEXT, "ordinal": _INT, "first_stamp": _INT, "last_stamp": _INT, "dagman_cluster_id": _INT,
        "version": _TEXT, "exit_status": _INT, "signal": _TEXT, "nodes": _INT, "is_recovery": _FLAG,
        "has_rescue": _FLAG, "error": _TEXT, "wrote_rescue": _FLAG, "halt": _TEXT, "crash": _TEXT, "tolerance": _INT,
        "join_nodes": _INT, "node_log": _TEXT,
    },
    "steps": {
        "execution_key": _TEXT, "line": _INT, "stamp": _INT, "kind": _TEXT, "stage": _TEXT, "is_failure": _FLAG,
        "node": _TEXT, "attempt": _INT, "cluster_id": _INT, "proc_id": _INT, "code": _INT, "message": _TEXT,
        "is_replayed": _FLAG,
    },
    "nodes": {
        "node": _TEXT, "kind": _TEXT, "submit_file": _TEXT, "subdag_path": _TEXT, "is_noop": _FLAG,
        "is_premarked": _FLAG, "max_retries": _INT, "tolerance": _TEXT,
    },
    "links": {"link": _INT, "parents": pa.list_(_TEXT), "children": pa.list_(_TEXT), "is_weak": _FLAG},
    "evidence": {
        "execution_key": _TEXT, "node": _TEXT, "attempt": _INT, **_QUOTE_COLUMNS, "site": _TEXT,
        "kickstart_seconds": pa.float64(), "exit_code": _INT, "exit_signal": _INT,
    },
    "commands": {
        "execution_key": _TEXT, "node": _TEXT, "attempt": _INT, "request_memory": _TEXT, "request_disk": _TEXT,
        "periodic_hold": _TEXT, "set_by_vars": _TEXT,
    },
    "job_outputs": {"job": _TEXT, **_QUOTE_COLUMNS},
    "logs": {"log_path": _TEXT},
    "former_paths": {"former_path": _TEXT},
}  # fmt: skip

# The columns whose absolute paths get the name of their machine in front. Those that go into commands do not.
_PATHS = ("subdag_path", "node_log", "log_path", "former_path", "path")

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Reading:
    """The files of a run as one harvest found them."""

    stream: int
    paths: Sequence[str]  # of the DAG file: where it was read, then each place that it has moved to
    files: Sequence[File]
    machine: str | None = None  # the other machine on which all these paths are
    later: "Coverage | None" = None  # of a later reading that continues this one


@dataclass(frozen=True)
class Coverage:
    """What a reading tells of its run. The same rows of earlier readings would only be replaced, so are not made."""

    execution_keys: frozenset[str] = frozenset()
    has_dag_file: bool = False


class _Stamps:
    """Numbers the time stamps of a dagman.out in order. If they have no year, SQL finds New Year from that order."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._last: str | None = None

    def position(self, stamp: str | None) -> int | None:
        if stamp is None:
            return None
        if stamp != self._last:
            at, self._last = stamps.read(stamp), stamp
            self.rows.append({"position": len(self.rows), "wall_time": at, "is_utc": bool(at and at.tzinfo)})
        return len(self.rows) - 1


def _executions(executions: list[dagman_out.Execution]) -> dict[str, list[Row]]:
    times, rows, steps = _Stamps(), list[Row](), list[Row]()
    for ordinal, run in enumerate(executions):
        first_stamp = times.position(run.started)
        steps += (
            {
                "execution_key": run.key, "line": step.line, "stamp": times.position(step.stamp), "kind": step.kind,
                "stage": step.stage, "is_failure": step.is_failure, "node": step.node, "attempt": step.attempt,
                "cluster_id": step.cluster, "proc_id": step.proc, "code": step.code, "message": step.text,
                "is_replayed": step.is_replayed,
            }
            for step in run.steps
        )  # fmt: skip
        rows.append(
            {
                "execution_key": run.key, "ordinal": ordinal, "first_stamp": first_stamp,
                "last_stamp": times.position(run.last_stamp), "dagman_cluster_id": run.cluster, "version": run.version,
                "exit_status": run.exit_status, "signal": run.signal, "nodes": run.nodes,
                "is_recovery": run.is_recovery, "has_rescue": run.rescue is not None,
                "error": "\n".join(dict.fromkeys(run.errors))[: limits.EVIDENCE_CHARS] or None,
                "wrote_rescue": run.wrote_rescue, "halt": run.halt, "crash": run.crash, "tolerance": run.tolerance,
                "join_nodes": len(run.join_nodes), "node_log": run.node_log,
            }
        )  # fmt: skip
    return {"executions": rows, "steps": steps, "dag_stamps": times.rows}


def _node(node: language.Node, where: Layout, links: Mapping[str, str]) -> Row:
    subdag = node.subdag and where.places(node.subdag)[0]
    return {
        "node": node.name,
        "kind": "subdag" if subdag and node.kind == "job" else node.kind,
        "submit_file": None if node.description else node.submit,
        "subdag_path": subdag and links.get(subdag, subdag),
        "is_noop": node.is_noop,
        "is_premarked": node.is_done,
        "max_retries": node.retries,
        "tolerance": node.tolerance,
    }


def _attempt(file: File) -> dict[str, Any]:
    return {"execution_key": file.execution, "node": file.node, "attempt": file.attempt}


def _quote_columns(file: File, path: str) -> dict[str, Any]:
    if file.role.startswith(NO):
        return {"role": file.role, "path": path or None, "absence": file.text}
    found = evidence.read(file.role, file.text)
    if found.quote and (caveat := CAVEATS.get((file.name, "node" if file.node else "job"))):
        found = replace(found, quote=f"{caveat}\n{found.quote}")
    return asdict(found) | {"role": file.role, "path": path, "absence": None if found.quote else "empty"}


def _executions_and_structure(reading: Reading) -> tuple[list[dagman_out.Execution], str | None, language.Dag]:
    """Also gives, between the two, the working directory that the harvest found."""
    files = reading.files
    executions = dagman_out.parse("\n".join(file.text for file in files if file.role == "dagman_out"))
    latest = executions[-1] if executions else None
    found_home = next((file.name for file in files if file.role == "home"), None)
    texts = {file.name: file.text for file in files if file.role == "dag"}
    try:
        dag = structure(layout(reading.paths[0], latest, found_home), latest, texts.get)
    except limits.LimitError:
        dag = language.Dag()  # reported when the files were read
    return executions, found_home, dag


def coverage(reading: Reading) -> Coverage:
    executions, _, dag = _executions_and_structure(reading)
    return Coverage(frozenset(run.key for run in executions), bool(dag.nodes))


def _rows(reading: Reading) -> dict[str, list[Row]]:
    files = reading.files
    if files and files[0].execution and not files[0].node:  # not a DAG, but the output of plain jobs
        outputs: list[Row] = [{"job": file.execution, **_quote_columns(file, file.path)} for file in files]
        return {"job_outputs": outputs}
    executions, found_home, dag = _executions_and_structure(reading)
    latest = executions[-1] if executions else None
    when_read, now = (layout(reading.paths[end], latest, found_home) for end in (0, -1))

    def moved(path: str) -> str:
        return now.home + path.removeprefix(when_read.home) if path.startswith(when_read.home + "/") else path

    links = {moved(file.name): moved(file.path) for file in files if file.role == "link"}
    ran_at = list(filter(None, map(first_path, executions)))
    of_attempts = [file for file in files if file.node is not None]
    is_home_known = found_home or not (latest and latest.dag_files and posixpath.isabs(latest.dag_files[0]))
    whole = {
        "has_dag_file": bool(dag.nodes),
        "has_executions": bool(executions),
        "home": now.home if is_home_known else None,
        "submit_arguments": rerun.arguments(now, latest, bool(is_home_known), files),
        "declared_nodes": sum(node.kind != "service" for node in dag.nodes.values()),
        "most_join_nodes": sum(len(link.parents) > 1 and len(link.children) > 1 for link in dag.links),
    }
    if (later := reading.later) and executions and later.execution_keys >= {run.key for run in executions}:
        executions, dag = [], language.Dag() if later.has_dag_file else dag
    return _executions(executions) | {
        "readings": [whole],
        "nodes": [_node(node, now, links) for node in dag.nodes.values()],
        "links": [
            {"link": number, "parents": link.parents, "children": link.children, "is_weak": link.is_weak}
            for number, link in enumerate(dag.links)
        ],
        "evidence": [
            _attempt(file) | _quote_columns(file, moved(file.path)) for file in of_attempts if file.role != "commands"
        ],
        "commands": [
            _attempt(file) | dict(re.findall(r"(?m)^(\w+) = (.*)", file.text))
            for file in of_attempts
            if file.role == "commands"
        ],
        "logs": [{"log_path": file.path} for file in files if file.role == "log"],
        "former_paths": [{"former_path": path} for path in {*reading.paths, *ran_at} - {now.dag_path}],
    }


def _on(machine: str | None, path: str | None) -> str | None:
    return f"{machine}:{path}" if machine and path and posixpath.isabs(path) else path


def _located(row: Row, machine: str) -> Row:
    return {name: _on(machine, value) if name in _PATHS else value for name, value in row.items()}


def extract(readings: Iterable[Reading]) -> dict[str, pa.Table]:
    rows: dict[str, list[Row]] = {name: [] for name in SCHEMAS}
    owners: dict[str, list[tuple[int, str | None]]] = {name: [] for name in SCHEMAS}
    for reading in readings:
        for name, own in _rows(reading).items():
            has_paths = any(column in SCHEMAS[name] for column in _PATHS)
            rows[name] += [_located(row, reading.machine) for row in own] if reading.machine and has_paths else own
            owners[name] += [(reading.stream, _on(reading.machine, reading.paths[-1]))] * len(own)
    return {
        name: pa.Table.from_pylist(rows[name], pa.schema(columns.items()))
        .append_column("stream", pa.array([stream for stream, _ in owners[name]], _INT))
        .append_column("dag_path", pa.array([dag_path for _, dag_path in owners[name]], _TEXT))
        for name, columns in SCHEMAS.items()
    }
