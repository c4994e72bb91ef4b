"""A problem is told for as long as it lasts, and no longer."""

import os
import shutil
import time
from pathlib import Path

import pytest

from condorlake import config, repair, run
from condorlake.sources.harvest import Request
from tests.helpers import (
    FIXTURES,
    UTC,
    contents,
    dagman_out,
    event,
    finished,
    ingest,
    life,
    node_job,
    one,
    queued,
    rows,
    write,
)

DAY = 86400
OPEN = "select code, parse_filename(path) from ingest_issues where resolved_at is null order by all"
OF_HARVEST = "select what from attention where topic = 'ingest' and kind <> 'disagreement'"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give files to another user")


@pytest.fixture
def night(monkeypatch):
    """night(3) harvests the sources of the settings, three days ago."""
    now = time.time()

    def harvest(days_ago):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: now - days_ago * DAY)
            settings = config.load(None)
            run.run(
                Path("data").resolve(),
                settings,
                Request.configured("ingest", settings),
                lambda step, *own: [] if step is run.metrics else step(*own),
            )

    harvest.now = int(now)
    write(Path(), {"condorlake.toml": 'timezone = "UTC"\nfollow = true\n[[source]]\npath = "in"'})
    return harvest


@needs_root
@pytest.mark.parametrize("unreadable", ["job.log", "x.dag"])
@pytest.mark.slow
def test_a_file_that_cannot_be_read_is_told_until_it_is_mended_and_is_then_read(tmp_path, night, unreadable):
    files = {
        "job.log": life(1),
        "x.dag": "JOB A a\nJOB B b",
        "x.dag.dagman.out": dagman_out(*node_job("A", 1)),
        "x.dag.nodes.log": life(2),
    }
    home = write(tmp_path / "home", files)
    job = finished(1, Owner="root", Iwd=str(home), UserLog="job.log", DAGManNodesLog="x.dag.nodes.log")
    write(tmp_path / "in", {"history": job})
    for owner, days_ago in ((4242, 5), (4242, 3), (0, 2), (0, 0)):
        os.chown(home / unreadable, owner, owner)
        night(days_ago)
        assert rows("data", OPEN) == [("file_unreadable", unreadable)] * bool(owner)
        assert (("Files of jobs that could not be read",) in rows("data", OF_HARVEST)) == bool(owner)
    assert one(
        "data", "select epoch(first_seen_at)::bigint, epoch(resolved_at)::bigint from ingest_issues"
    ) == pytest.approx((night.now - 5 * DAY, night.now - 2 * DAY), abs=2)
    assert one("data", "select (select count(*) from job_delays), (select count(*) from dag_nodes)") == (2, 2)


@pytest.mark.slow
def test_a_source_that_fails_twice_over_is_two_problems_also_after_a_rebuild(tmp_path, night):
    write(
        tmp_path, {"condorlake.toml": '[[source]]\npath = "in"\n[[source]]\npath = "other"', "in/history": finished(1)}
    )
    for days_ago, is_there in zip(range(4, -1, -1), (False, False, True, False, False), strict=True):
        write(tmp_path, {"other": finished(2)}) if is_there else (tmp_path / "other").unlink(missing_ok=True)
        night(days_ago)
    query = f"select code, round(({night.now} - epoch(first_seen_at)) / {DAY}), round(({night.now} - epoch(resolved_at)) / {DAY}) from ingest_issues order by run"
    assert rows("data", query) == [("source_failed", 4, 2), ("source_failed", 1, None)]
    before = contents("data", ["ingest_issues"])
    repair.rebuild(tmp_path / "data", config.load(None))
    assert contents("data", ["ingest_issues"]) == before


def test_a_run_over_other_paths_ends_no_problem(tmp_path):
    broken = write(tmp_path / "a", {"history": finished(1), "history.1.gz": b"\x1f\x8bnot packed"})
    ingest("data", broken)
    ingest("data", write(tmp_path / "b", {"history": finished(2)}))
    assert rows("data", OPEN) == [("file_unreadable", "history.1.gz")]
    (broken / "history.1.gz").unlink()
    ingest("data", tmp_path / "b")
    assert rows("data", OPEN) == []


def test_a_bad_value_keeps_the_date_of_the_harvest_that_read_it(tmp_path, night):
    write(tmp_path / "in", {"history": (first := finished(1, RequestMemory="much"))})
    night(3)
    write(tmp_path / "in", {"history": first + finished(2)})
    night(0)
    assert one("data", "select epoch(first_seen_at) from ingest_issues") == pytest.approx(night.now - 3 * DAY, abs=2)


@pytest.mark.parametrize(("days_ago", "alarms"), [(2, 1), (200, 0)])
def test_a_gap_in_the_event_log_is_an_alarm_for_a_week(load, days_ago, alarms):
    def rotation(sequence):
        began = int(time.time()) - days_ago * DAY + sequence
        stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(began))
        return event(
            8, (-1, -1), stamp, f"Global JobLog: ctime={began} id=ap1.{sequence} sequence={sequence} size=0 events=0"
        )

    db = load({"EventLog.1": rotation(1), "EventLog": rotation(4)})
    assert one(db, "select code from ingest_issues") == "rotations_missed"
    assert one(db, "select count(*) from attention where kind = 'harvest'") == alarms


@pytest.mark.slow
def test_history_that_has_stopped_is_an_alarm_only_while_jobs_leave_the_queue(tmp_path, night):
    def ended(cluster, days_ago):
        return finished(cluster, QDate=night.now - 9 * DAY, CompletionDate=night.now - int(days_ago * DAY))

    def morning(days_ago, clusters, history):
        queue = "".join(
            queued(n, QDate=night.now - 9 * DAY, ServerTime=night.now - days_ago * DAY - 60) for n in clusters
        )
        write(tmp_path / "in", {"queue": queue, "history": history})
        night(days_ago)
        return ("History has stopped growing",) in rows("data", OF_HARVEST)

    assert not morning(4, (2, 3, 4), ended(1, 4.5))
    assert not morning(2, (2, 3, 4), ended(1, 4.5))
    assert morning(1, (3, 4), ended(1, 4.5))
    assert not morning(0, (3, 4), ended(1, 4.5) + ended(2, 1.5))


def test_the_issues_of_a_lake_without_codes_get_them_and_can_end(tmp_path):
    """An earlier release made the fixture, of files that are gone now."""
    shutil.copytree(FIXTURES / "lake-format-2-issues", tmp_path / "data" / "lake")
    repair.rebuild(tmp_path / "data", UTC)
    losses = [("file_truncated", "cut.log"), ("record_unfinished", "history.1"), ("record_unreadable", "junk.log")]
    lasting = [("file_unreadable", "history.2.gz"), ("link_not_followed", "link"), ("source_failed", "missing")]
    lasting.append(("source_failed", "in"))
    assert rows("data", OPEN) == sorted(losses + lasting)
    ingest("data", write(tmp_path / "in", {"history": finished(9)}))
    assert rows("data", OPEN) == losses
    assert one("data", "select count(first_seen_at), count(resolved_at) from ingest_issues") == (7, 4)
