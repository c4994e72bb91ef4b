"""A backlog that is cut short goes on from where it was, and files that are not ours are opened only once."""

import logging
import os
import pwd
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from condorlake import repair, run, tasks
from condorlake.lake.store import Lake
from condorlake.sources.files import access, results
from condorlake.sources.files import tasks as file_tasks
from condorlake.sources.files.discover import Place
from condorlake.sources.harvest import Request
from tests.helpers import DATA_RELATIONS, UTC, contents, dagman_out, finished, ingest, node_job, one, submit, write

pytestmark = pytest.mark.slow

FOLLOWING = msgspec.structs.replace(UTC, follow=True)
COMPARED = [*DATA_RELATIONS, "source_files", "(select kind, path, position, reason from ingest_issues)"]


@pytest.fixture
def backlog(tmp_path, monkeypatch):
    """Its first tasks read a log that a dagman.out dates, junk, and an ad that leads to a log elsewhere."""
    monkeypatch.setattr(file_tasks, "PIECE_BYTES", 4000)
    monkeypatch.setattr(results, "INSTALMENT_BYTES", 3000)
    elsewhere = write(tmp_path / "home", {"job.log": submit(1, 0)})
    leading = finished(1, Owner=pwd.getpwuid(os.geteuid()).pw_name, Iwd=str(elsewhere), UserLog="job.log")
    files = {
        "a/x.dag": "JOB A s",
        "a/x.dag.dagman.out": dagman_out(*node_job("A", 900)),
        "a/x.log": submit(900, "03/01 12:00:10", node="A"),
        "b/history": leading + "junk\n" + "".join(map(finished, range(2, 101))),
    }
    return write(tmp_path / "in", files, modified=2_000_000_000)


def cut_short(folder, after):
    def runner(work, retries):
        with closing(tasks.run_in_threads(work, retries)) as done:
            for _ in range(after):
                yield next(done)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.run(Path("data").resolve(), FOLLOWING, Request("ingest", (Place(str(folder)),)), runner=runner)
    return sum(part.rows for part in Lake(Path("data/lake")).read().state.parts if part.table == "ads")


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_the_next_run_reads_only_the_rest_and_ends_as_one_clean_run(backlog, is_rebuilt):
    assert 0 < cut_short(backlog, 3) < (committed := cut_short(backlog, 2)) < 100
    assert not Path("data/warehouse.duckdb").exists()
    if is_rebuilt:
        repair.rebuild(Path("data").resolve(), FOLLOWING)
    outcome = ingest("data", backlog, settings=FOLLOWING)
    assert outcome.batch.runs[0].ads == 100 - committed
    assert ["junk" in message for _, message in outcome.complaints] == [True]

    assert ingest("clean", backlog, settings=FOLLOWING).batch.runs[0].ads == 100
    assert contents("data", COMPARED) == contents("clean", COMPARED)
    assert one("data", "select count(*), max(year(event_at)) from events") == (2, 2026)
    for data in ("data", "clean"):
        assert one(data, "select count(*), sum(issues) from ingest_runs") == (1, 1)
        assert one(data, "select count(*) from attention where what = 'Source was read in part'") == 1


def test_progress_has_a_share_and_an_estimate(monkeypatch, caplog):
    clock = iter([0, 1, 60])
    monkeypatch.setattr(tasks, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    with caplog.at_level(logging.INFO, "condorlake.progress"):
        meter = tasks.Meter(20)
        meter.advance(1, "one")
        meter.advance(1, "two")
    shown = [(record.message, record.share) for record in caplog.records]
    assert shown == [("one", 0.05), ("10%, about 9 min left. two", 0.1)]


def test_an_unrelated_file_is_opened_again_only_when_it_has_changed(tmp_path, monkeypatch):
    folder = write(tmp_path / "in", {"notes": "my notes", "later": "nothing yet", "history": finished(1)})
    write(folder, {"x.dag": "JOB A s", "x.dag.dagman.out": dagman_out(*node_job("A", 900))})
    ingest("data", folder)
    opened, open_regular = [], access.open_regular
    monkeypatch.setattr(access, "open_regular", lambda path, owner: opened.append(path) or open_regular(path, owner))
    ingest("data", write(folder, {"later": finished(2)}))
    assert {Path(path).name for path in opened} == {"later"} and one("data", "select count(*) from jobs") == 2
    Path("data/.unrelated").write_text("cut")
    ingest("data", folder)
    assert str(folder / "notes") in opened
