"""The remedy for each of mishaps.py, as a DAG's node and as a plain job; and that following the advice works."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.helpers import dicts, wait_until
from tests.live.mishaps import COMMON, MISHAPS, SITE
from tests.pool import UID, Pool

pytestmark = [pytest.mark.live, pytest.mark.xdist_group("remedies")]

PLAIN = [
    *("site_holds_for_memory", "user_holds_for_time", "site_removes_for_time", "missing_input_then_removed"),
    *("crash_before_output", "output_never_written", "command_not_found", "segfault", "no_error_file", "held_on_exit"),
]
FOLLOWED = [name for name, mishap in MISHAPS.items() if mishap.is_followed]


@dataclass
class Night:
    pool: Pool
    data: Path
    folders: dict
    clusters: dict  # of the plain jobs
    causes: list = ()
    jobs: list = ()

    def harvest(self):
        (settings := self.data.with_name("settings.toml")).write_text('follow = true\ntimezone = "UTC"\n')
        self.pool.cli("ingest", "--pool", "--data", self.data, "--config", settings)
        self.causes, self.jobs = (dicts(self.data, f"from {view}") for view in ("dag_diagnoses", "job_diagnoses"))

    def cause(self, name):
        own = (row for row in self.causes if row["dag_path"].startswith(f"{self.folders[name]}/"))
        [row] = (row for row in own if not row["dag_path"].endswith("/in.dag"))
        return row


def said(folder):
    return "".join(path.read_text() for path in folder.rglob("[xy].dag.dagman.out"))


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    pool = Pool.start(SITE)
    try:
        night = Night(pool, tmp_path_factory.mktemp("remedies") / "data", {}, {})
        for name, mishap in MISHAPS.items():
            folder = night.folders[name] = pool.workdir(COMMON | mishap.files)
            pool.run("condor_submit_dag", *(word.replace("HERE", str(folder)) for word in mishap.submit), cwd=folder)
        for name in PLAIN:
            answer = pool.run("condor_submit", "-terse", "a.sub", cwd=pool.workdir(COMMON | MISHAPS[name].files))
            night.clusters[name] = int(re.search(r"(?m)^(\d+)\.0", answer)[1])
        for name, folder in night.folders.items():
            wait_until(lambda: MISHAPS[name].ready in said(folder), name)  # noqa: B023
        # All that is left then is held, or is a DAGMan that waits for a held node.
        busy = "(JobUniverse != 7 && JobStatus != 5) || (JobStatus == 5 && PeriodicRemove =?= true)"
        busy += ' || TransferInput =?= "disk.img"'
        wait_until(lambda: not pool.run("condor_q", "-constraint", busy, "-af", "ClusterId").strip(), "the jobs")
        night.harvest()
        yield night
    finally:
        pool.stop()
        shutil.rmtree(pool.folder, ignore_errors=True)


@pytest.mark.parametrize("name", MISHAPS)
def test_a_dag(night, name):
    mishap, row = MISHAPS[name], night.cause(name)
    assert (row["cause"], row["remedy"], row["owner"]) == (mishap.cause, mishap.remedy, "pooluser"), row
    assert mishap.words in row["evidence"]


@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_job(night, name):
    mishap = MISHAPS[name]
    [row] = (row for row in night.jobs if row["cluster_id"] == night.clusters[name])
    assert (row["cause"], row["remedy"]) == (mishap.cause, mishap.remedy), row
    assert mishap.words in row["evidence"]


def test_job_and_the_mail_quote_a_plain_jobs_error(night):
    cluster = night.clusters["crash_before_output"]
    for arguments in (("job", cluster), ("diagnose", "--owner", "pooluser", "--limit", 0)):
        shown = night.pool.cli(*arguments, "--data", night.data).stdout
        told = " ".join(shown.partition(f"Job {cluster}.0: held, as of 20")[2].split())
        assert re.match(
            rf"[^>]*no such channel[^>]*-> The program exited with code 2[^>]*condor_release -name \S+ {cluster}", told
        )


def follow(pool, folder, row):
    """Do what the advice says, by its text alone."""
    advice = row["advice"]
    for setting, file in re.findall(r"`(.*?)` in ([\w.]*\w)", advice):
        text = (folder / file).read_text()
        (folder / file).write_text(text.replace("\nqueue", f"\n{setting}\nqueue"))
    for path in re.findall(r"The input file (.*) did not exist", advice):
        Path(path).touch()
        os.chown(path, UID, UID)
    pool.run("sh", "-c", advice.rpartition("run: ")[2])


@pytest.fixture(scope="module")
def followed(night):
    causes = {name: night.cause(name) for name in FOLLOWED}
    for name, row in causes.items():
        follow(night.pool, night.folders[name], row)
    return night


@pytest.mark.parametrize("name", FOLLOWED)
def test_the_dag_succeeds_once_the_advice_is_followed(followed, name):
    folder = followed.folders[name]
    endings = 1 if "EXITING" not in MISHAPS[name].ready else 2

    def outcome():
        text = said(folder)
        statuses = re.findall(r"EXITING WITH STATUS (\d+)", text)
        return statuses[endings - 1 :] or ["held again"] * (text.count("Hold reason") > 1)

    assert wait_until(outcome, name) == ["0"]
    assert re.search(r"Node [ZS] job proc \S+ completed successfully", said(folder))


def test_a_run_from_a_save_point_keeps_only_what_was_done_by_then(night):
    folder = night.folders["joins_and_a_save_point"]
    night.pool.run("condor_submit_dag", "-load_save", "here", "x.dag", cwd=folder)
    wait_until(lambda: said(folder).count("EXITING WITH STATUS") == 2, "the second execution")
    night.pool.cli("ingest", folder, "--data", data := night.data.with_name("saved"))
    [run] = dicts(data, "select nodes, done_nodes, failed_nodes, blocked_nodes, executions from dag_runs")
    assert tuple(run.values()) == (4, 2, 1, 1, 2)
