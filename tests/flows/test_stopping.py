"""Stopping a command, in work that would block for minutes or for ever.

A stopped command has two seconds in which to tell of it, so these tests need a machine that is not overloaded.
"""

import os
import signal
import sqlite3
import subprocess
import sys
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import psutil
import pytest

from tests.flows.test_nightly import is_listening
from tests.helpers import COMMAND, life, one, terminal, wait_until, write
from tests.morning import opening
from tests.pool import SCHEDDS, is_asked_for_its_queue
from tests.prefect_server import free_port

pytestmark = pytest.mark.timed
PATIENCE_SECONDS = 30
INTERRUPTED = "condorlake: error: interrupted\n"
WAYS = {
    "ctrl-c": (os.killpg, signal.SIGINT),
    "sigint": (os.kill, signal.SIGINT),
    "sigterm": (os.kill, signal.SIGTERM),
    "hang-up": (os.killpg, signal.SIGHUP),
    "sigkill": (os.kill, signal.SIGKILL),
}


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen
    mark: str  # in the environment, by which even orphans are found
    stderr: Path

    def processes(self):
        everything = psutil.process_iter(["environ", "cmdline"])
        return [found for found in everything if (found.info["environ"] or {}).get("STOPPING_TEST") == self.mark]

    def wait_for(self, condition, what):
        def check():
            assert self.process.poll() is None, self.stderr.read_text()
            return condition()

        return wait_until(check, what, pause=0.05)

    def stop(self, way, status=130, said=INTERRUPTED):
        send, number = WAYS[way]
        send(self.process.pid, number)
        self.process.wait(PATIENCE_SECONDS)
        wait_until(lambda: not self.processes(), "every descendant to end", PATIENCE_SECONDS, 0.05)
        expected = (-number, "") if number == signal.SIGKILL else (status, said)
        assert (self.process.returncode, self.stderr.read_text()) == expected


def default_signals():
    """The suite itself may run in the background or under nohup."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@contextmanager
def running(folder, *command, env=None, stderr=None):
    mark = uuid.uuid4().hex
    own = {"STOPPING_TEST": mark, "PREFECT_HOME": str(folder / "prefect-home"), "DO_NOT_TRACK": "1"}
    with (folder / mark).open("w") as file:
        process = subprocess.Popen(
            list(map(str, command)),
            env={name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"} | own | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr or file,
            start_new_session=True,
            preexec_fn=default_signals,
        )
    started = Running(process, mark, folder / mark)
    try:
        yield started
    finally:
        for left in started.processes():
            with suppress(psutil.NoSuchProcess):
                left.kill()
        process.wait()


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda *command, **more: stack.enter_context(running(tmp_path, *command, **more))


@pytest.fixture
def stuck_load(tmp_path):
    """One of the operator's views is a named pipe. stuck_load(command) waits until the load blocks on reading it."""
    write(tmp_path, {"condorlake.toml": '[warehouse]\nviews = "views"\n[[source]]\npath = "log"', "log": life(1)})
    os.mkfifo(pipe := write(tmp_path / "views", {}) / "stuck.sql")
    with ExitStack() as stack:

        def writer():
            with suppress(OSError):  # until there is a reader
                return stack.enter_context(open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w"))

        yield lambda command: command.wait_for(writer, "the load")


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen
    url: str

    def post(self, path, **body):
        return httpx.post(f"{self.url}/{path}", json=body, timeout=60).raise_for_status().json()

    def latest_state(self):
        started = {"start_time": {"is_null_": False}}
        return self.post("flow_runs/filter", flow_runs=started, sort="START_TIME_DESC")[0]["state"]["type"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    port = free_port()
    command = (Path(sys.executable).with_name("prefect"), "server", "start", "--no-ui", "--host", "127.0.0.1")
    quiet = {"PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
    with running(tmp_path_factory.mktemp("server"), *command, "--port", port, env=quiet) as started:
        started.wait_for(lambda: is_listening(port), "the server")
        yield Server(started.process, f"http://127.0.0.1:{port}/api")


@pytest.mark.slow
def test_a_killed_first_start_is_repaired_and_nohup_protects_the_next_run(tmp_path, start, stuck_load):
    database = f"file:{tmp_path}/data/prefect/prefect.db?mode=rw"

    def has_begun_migrating():
        with suppress(sqlite3.Error), closing(sqlite3.connect(database, uri=True)) as db:
            return db.execute("select * from alembic_version").fetchall()

    first = start(*COMMAND, "nightly")
    first.wait_for(has_begun_migrating, "Prefect's first migration")
    first.stop("sigkill")
    # The worst moment, made certain: a migration took effect and was not recorded.
    with closing(sqlite3.connect(database, uri=True)) as db, db:
        db.execute("delete from alembic_version")

    second = start("nohup", *COMMAND, "nightly")
    with stuck_load(second) as view:
        os.killpg(second.process.pid, signal.SIGHUP)
        view.write("select 1")
    assert (second.process.wait(300), second.stderr.read_text(), second.processes()) == (0, "", [])
    assert one("data", "select count(*) from events") == 3


@pytest.mark.live
def test_a_frozen_schedd_is_not_waited_for(new_pool, start):
    pool = new_pool()
    # Or the bindings would give up by themselves after 20 s.
    env = pool.env | {"_CONDOR_TIMEOUT_MULTIPLIER": "30", "_CONDOR_Q_QUERY_TIMEOUT": "600"}
    schedds = [pool.schedd_process(name) for name in SCHEDDS]

    def is_asking(command):
        return is_asked_for_its_queue(command.processes())

    try:
        for schedd in schedds:
            schedd.suspend()
        for name, way in [*(("ingest", way) for way in WAYS), ("nightly", "ctrl-c")]:
            command = start(*COMMAND, name, *["--pool"] * (name == "ingest"), env=env)
            command.wait_for(partial(is_asking, command), "a question to a frozen schedd")
            command.stop(way)
    finally:
        for schedd in schedds:
            schedd.resume()


@pytest.mark.slow
def test_a_long_statement_is_not_waited_for(start, sample_data):
    query = start(*COMMAND, "sql", "select sum(hash(range)) from range(1000000000000000)", "--data", sample_data)
    process = psutil.Process(query.process.pid)
    query.wait_for(lambda: process.cpu_times().user > 2, "the statement")
    query.stop("sigterm")


@pytest.mark.slow
def test_the_terminal_gets_its_cursor_back(start, stuck_load):
    with terminal() as (device, shown):
        ingest = start(*COMMAND, "ingest", env={"TERM": "xterm"}, stderr=device)
        stuck_load(ingest)
        os.killpg(ingest.process.pid, signal.SIGINT)
        assert ingest.process.wait(PATIENCE_SECONDS) == 130
    assert b"\x1b[?25l" in shown and shown.endswith(b"\x1b[?25hcondorlake: error: interrupted\r\n")


@pytest.mark.slow
@pytest.mark.xdist_group("stopping")
def test_the_server_hears_of_a_hang_up(server, start, stuck_load):
    night = start(*COMMAND, "nightly", env={"PREFECT_API_URL": server.url})
    stuck_load(night)
    night.stop("hang-up")
    assert "stopped or killed" in opening()
    wait_until(lambda: server.latest_state() == "CRASHED", "the run to be marked", PATIENCE_SECONDS)


@pytest.mark.slow
@pytest.mark.xdist_group("stopping")
def test_a_frozen_prefect_server_is_not_waited_for(server, start, stuck_load):
    night = start(*COMMAND, "nightly", env={"PREFECT_API_URL": server.url})
    stuck_load(night)
    server.process.send_signal(signal.SIGSTOP)
    try:
        night.stop("sigterm")
    finally:
        server.process.send_signal(signal.SIGCONT)


@pytest.mark.slow
@pytest.mark.xdist_group("stopping")
@pytest.mark.parametrize("way", ["sigterm", "sigkill"])
def test_a_scheduled_run_ends_with_the_schedule(tmp_path, server, start, stuck_load, way):
    scratch = write(tmp_path / "scratch", {})
    env = {"PREFECT_API_URL": server.url, "PREFECT_RUNNER_POLL_FREQUENCY": "1", "TMPDIR": str(scratch)}
    schedule = start(*COMMAND, "schedule", "--cron", "0 0 29 2 *", env=env)

    def deployments():
        return [found for found in server.post("deployments/filter") if str(tmp_path) in found["parameters"]["data"]]

    [deployment] = schedule.wait_for(deployments, "the deployment")
    server.post(f"deployments/{deployment['id']}/create_flow_run", state={"type": "SCHEDULED"})
    stuck_load(schedule)
    schedule.stop(way, status=0, said="")
    assert "stopped or killed" in opening()
    wait_until(lambda: server.latest_state() in ("CRASHED", "CANCELLED"), "the run to be marked", PATIENCE_SECONDS)
    if way != "sigkill":
        assert not list(scratch.iterdir())
        wait_until(lambda: deployments()[0]["paused"], "the schedule to be paused", PATIENCE_SECONDS)
