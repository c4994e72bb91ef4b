"""Answers that are too long for one call. The pages are made small; the schedd and its time-out are real."""

import signal
from pathlib import Path

import pytest

from condorlake import run
from condorlake.config import Pool, Settings
from condorlake.sources.harvest import Request
from condorlake.sources.pool import answers, pages
from tests.helpers import epoch, finished, one, rows
from tests.pool import SCHEDDS

pytestmark = pytest.mark.live
AP1 = SCHEDDS[0]
SETTINGS = Settings(timezone="UTC", pool=Pool(include=(AP1,), deadline_seconds=15, retries=0))


@pytest.fixture
def own_pool(new_pool, monkeypatch):
    def start(local_settings):
        pool = new_pool(local_settings)
        monkeypatch.setenv("CONDOR_CONFIG", pool.env["CONDOR_CONFIG"])
        return pool

    monkeypatch.setattr(pages, "FIRST_ADS", 20)
    monkeypatch.setattr(pages, "_PAGE_BYTES", 100_000)
    return start


def harvest():
    return run.run(Path("data").resolve(), SETTINGS, Request.configured("ingest", SETTINGS))


def add_past(pool, clusters):
    for name, record in (("history", finished), ("epoch_history", lambda job, **more: epoch(job, 1, 0, 100, **more))):
        with (pool.folder / "spool" / name).open("a") as file:
            file.writelines(record(cluster, schedd=AP1, EpochWriteDate=None if record is finished else cluster) for cluster in clusters)  # fmt: skip


def read_once(form):
    return one("data", "select sum(records) from internal.streams where form = ?", form)


def test_pages_are_kept_across_a_time_out(own_pool, monkeypatch):
    pool = own_pool("HISTORY_HELPER_MAX_HISTORY = 1000000")
    add_past(pool, range(1001, 1006))
    harvest()
    add_past(pool, range(1006, 1401))
    schedd, ask, asked = pool.schedd_process(AP1), answers.ask, []

    def ask_then_freeze(*arguments, **details):
        answer = ask(*arguments, **details)
        asked.extend([answer] * ("top" in details and not answer["is_cut"]))
        if len(asked) == 2:
            schedd.send_signal(signal.SIGSTOP)
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(answers, "ask", ask_then_freeze)
        try:
            [failure] = harvest().failures
        finally:
            schedd.send_signal(signal.SIGCONT)
    assert "no answer within 15 s" in failure and "the next run goes on from there" in failure
    assert 5 < one("data", "select count(*) from jobs") < 400

    add_past(pool, range(1401, 1411))
    assert harvest().failures == []
    assert one("data", "select count(*), (select count(*) from job_runs) from jobs") == (410, 410)
    assert (read_once("history_reply"), read_once("epoch_reply")) == (410, 410)
    assert rows("data", "from ingest_issues where kind = 'gap'") == []


def test_a_capped_scan_is_a_gap_and_a_long_queue_is_whole(own_pool):
    pool = own_pool("HISTORY_HELPER_MAX_HISTORY = 150")
    add_past(pool, range(1001, 1201))
    pool.submit("", "hold = true", count=120)
    pool.submit("", "request_memory = 999999", "max_materialize = 2", count=50)
    harvest()
    assert rows("data", "select min(cluster_id), count(*) from jobs") == [(1051, 150)]
    gaps = rows("data", "select reason from ingest_issues where kind = 'gap'")
    assert sorted(reason.partition(" by ")[0] for (reason,) in gaps) == [
        "epoch history was cut at 150 records",
        "history was cut at 150 records",
    ]
    assert {job for (job,) in rows("data", "select global_job_id from queue")} == pool.ids("condor_q", "-allusers")
    assert one("data", "select count(*), count(distinct snapshot_at) from queue_snapshots") == (122, 1)
    assert one("data", "select sum(jobs) from overview where state = 'unmaterialized'") == 48
