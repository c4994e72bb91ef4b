"""Run the product, and make up input in HTCondor's formats."""

import json
import os
import pty
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from condorlake import run
from condorlake.config import Settings
from condorlake.reports.morning import last_run
from condorlake.sources.files.discover import Place
from condorlake.sources.harvest import Request
from condorlake.warehouse.connection import open_read_only
from tests import in_process

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "data" / "sample"
FIXTURES = ROOT / "tests" / "fixtures"
UTC = Settings(timezone="UTC")
T0 = 1_772_366_400  # 2026-03-01 12:00:00 UTC
COMMAND = [sys.executable, "-m", "condorlake"]

# Everything that does not describe the runs themselves.
DATA_RELATIONS = [
    "jobs",
    "job_runs",
    "job_ads",
    "queue_snapshots",
    "events",
    "job_delays",
    "job_attempts",
    "resource_usage",
    "machine_resources",
    "dag_runs",
    "dag_nodes",
    "dag_edges",
    "dag_attempts",
    "dag_diagnoses",
    "dag_critical_path",
]


def cli(*arguments, status=0, env=None, own_process=False, **more):
    """Runs the command in this process, unless it needs one of its own. `more` is as for subprocess.run."""
    arguments, env = list(map(str, arguments)), env or {}
    uses_prefect = {"nightly", "schedule"} & set(arguments)  # which reads its settings only once in a process
    if own_process or uses_prefect or "LD_PRELOAD" in env or more.keys() - {"cwd", "input"}:
        done = subprocess.run(
            [*COMMAND, *arguments], capture_output=True, text=True, env=os.environ | env, timeout=600, **more
        )
    else:
        done = in_process.run(arguments, env, **more)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def cli_json(*arguments, **more):
    return json.loads(cli(*arguments, "--format", "json", **more).stdout)


@contextmanager
def terminal():
    """Yields a terminal to write to, and what it has shown. It is read all the time: a full one blocks its writer."""
    screen, device = pty.openpty()
    shown = bytearray()

    def read():
        with open(screen, "rb", buffering=0) as file, suppress(OSError):  # how Linux says that every writer has gone
            while more := file.read(4096):
                shown.extend(more)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        yield device, shown
    finally:
        os.close(device)
    reader.join()


def _without_alarms(step, *arguments):
    """They and the metrics would double the time of a small ingest. Through `cli` both are worked out."""
    if step is run.judge:
        return arguments[1]
    if step is not run.metrics:
        return step(*arguments)
    data, _, outcome = arguments
    last_run.record_end(data, outcome.as_last_run)
    return []


def ingest(data, *paths, settings=UTC, timezone=None):
    request = Request("ingest", tuple(Place(str(path)) for path in paths), timezone=timezone)
    return run.run(Path(data).resolve(), settings, request, _without_alarms)


def rows(db, query, *parameters):
    if isinstance(db, Path | str):
        with open_read_only(Path(db)) as opened:
            return rows(opened, query, *parameters)
    return db.execute(query, parameters).fetchall()


def one(db, query, *parameters):
    [row] = rows(db, query, *parameters)
    return row[0] if len(row) == 1 else row


def dicts(db, query, *parameters):
    return [row[0] for row in rows(db, f"select r from ({query}) r", *parameters)]


def contents(db, relations=DATA_RELATIONS, rounded=False):
    """`rounded` cuts numbers at six decimals, since a sum of floats depends on the order of its terms."""
    if isinstance(db, Path | str):
        with open_read_only(Path(db)) as opened:
            return contents(opened, relations, rounded)
    found = {name: rows(db, f"select r::varchar from {name} r order by 1") for name in relations}
    if not rounded:
        return found
    # In two steps, so that 5.3746875 and 5.374687499999999 go the same way.
    shorten = partial(re.compile(r"\d+\.\d+(e-\d+)?").sub, lambda number: f"{round(float(number[0]), 9):.6f}")
    return {name: sorted(shorten(text) for (text,) in own) for name, own in found.items()}


def write(folder, files, modified=None):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8", "surrogateescape"))
        if modified:
            os.utime(path, (modified, modified))
    return folder


class Raw(str):
    """An attribute's value that is written without quotes."""


def ad(**attributes):
    def written(value):
        if isinstance(value, bool):
            return str(value).lower()
        return '"' + value.replace('"', '\\"') + '"' if type(value) is str else value

    return "".join(f"{name} = {written(value)}\n" for name, value in attributes.items() if value is not None)


def _job(cluster, proc, schedd, attributes):
    queued = attributes.get("QDate", T0)
    base = {"ClusterId": cluster, "GlobalJobId": f"{schedd}#{cluster}.{proc}#{queued}", "Owner": "ann", "ProcId": proc}
    return ad(**dict(sorted((base | {"QDate": queued} | attributes).items())))


def finished(cluster, proc=0, schedd="ap1", **attributes):
    """A record of a history file: by default, a job that exited 0 after 100 s."""
    defaults = {"JobStatus": 4, "ExitBySignal": False, "ExitCode": 0, "CompletionDate": T0 + 100}
    banner = f'*** Offset = 0 ClusterId = {cluster} ProcId = {proc} Owner = "ann" CompletionDate = {T0 + 100}\n'
    return _job(cluster, proc, schedd, defaults | attributes) + banner


def epoch(cluster, attempt, started, ended, proc=0, schedd="ap1", **attributes):
    values = {"JobStatus": 2, "NumShadowStarts": attempt, "JobCurrentStartDate": T0 + started} | attributes
    banner = f'*** EPOCH ClusterId={cluster} ProcId={proc} RunInstanceId={attempt - 1} Owner="ann" CurrentTime={T0 + ended}\n'
    return _job(cluster, proc, schedd, values) + banner


def queued(cluster, proc=0, schedd="ap1", **attributes):
    """An ad of condor_q -long: by default, an idle job seen an hour after it was submitted."""
    return _job(cluster, proc, schedd, {"JobStatus": 1, "ServerTime": T0 + 3600} | attributes) + "\n"


def slot(name, at=0, **attributes):
    return ad(MyType="Machine", Name=name, Machine=name.partition("@")[2], LastHeardFrom=T0 + at, **attributes) + "\n"


def event(number, job, when, *lines):
    """`when` is seconds after T0, or a stamp; `job` is a cluster, or (cluster, proc)."""
    cluster, proc = job if isinstance(job, tuple) else (job, 0)
    stamp = when if isinstance(when, str) else time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(T0 + when))
    return f"{number:03d} ({cluster:03d}.{proc:03d}.000) {stamp} " + "\n".join(lines) + "\n...\n"


def submit(job, when, node=None, host="ap1"):
    notes = [f"    DAG Node: {node}"] if node else []
    return event(0, job, when, f"Job submitted from host: <192.0.2.1:9618?alias={host}>", *notes)


def execute(job, when, host="n1"):
    return event(1, job, when, f"Job executing on host: <192.0.2.9:9618?alias={host}>")


def terminate(job, when, code=0, *more, signal=None):
    how = (
        f"\t(0) Abnormal termination (signal {signal})" if signal else f"\t(1) Normal termination (return value {code})"
    )
    return event(5, job, when, "Job terminated.", how, *more)


def life(job, pending=10, run=100, code=0, start=0, node=None, host="n1"):
    return submit(job, start, node) + execute(job, start + pending, host) + terminate(job, start + pending + run, code)


def dagman_out(*lines, cluster=9, status=1, start=0):
    """One line every ten seconds. With no status, the execution is cut off."""
    opening = f"** condor_scheduniv_exec.{cluster}.0 (CONDOR_DAGMAN) STARTING UP"
    closing = (
        []
        if status is None
        else [f"**** condor_scheduniv_exec.{cluster}.0 (condor_DAGMAN) pid 7 EXITING WITH STATUS {status}"]
    )
    stamps = (time.strftime("%m/%d/%y %H:%M:%S", time.gmtime(T0 + start + 10 * at)) for at in range(10**6))
    return "".join(f"{stamp} {line}\n" for stamp, line in zip(stamps, [opening, *lines, *closing], strict=False))


def node_job(node, cluster, code=0):
    """The three lines of dagman.out for a node's job."""
    result = f"failed with status {code}." if code else "completed successfully."
    events = [f"Event: ULOG_{name} for HTCondor Node {node} ({cluster}.0.0)" for name in ("SUBMIT", "EXECUTE")]
    return [*events, f"Node {node} job proc ({cluster}.0.0) {result}"]


def wait_until(condition, what, seconds=180, pause=0.2):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result
