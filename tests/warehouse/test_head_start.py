"""A backlog of logs is loaded while it is being read, and gives the rows of a load that waits for the harvest."""

from pathlib import Path

import pytest

from condorlake.export import export
from condorlake.sources.files import results, tasks
from condorlake.warehouse import build
from condorlake.warehouse.increments import waves
from condorlake.warehouse.increments.head_start import HeadStart
from tests.helpers import (
    DATA_RELATIONS,
    T0,
    UTC,
    contents,
    dagman_out,
    ingest,
    life,
    node_job,
    one,
    queued,
    rows,
    submit,
    wait_until,
    write,
)
from tests.morning import ran

pytestmark = pytest.mark.slow

COMPARED = [*DATA_RELATIONS, "source_files", "(select kind, path, position, reason from ingest_issues)"]


@pytest.fixture
def early(monkeypatch):
    """The files that each load finds loaded already. The load waits until the thread has had every instalment."""
    monkeypatch.setattr(tasks, "PIECE_BYTES", 4000)
    monkeypatch.setattr(results, "INSTALMENT_BYTES", 3000)
    monkeypatch.setattr(waves, "WAVE_BYTES", dict.fromkeys(waves.WAVE_BYTES, 9000))
    found, finish, load = [], HeadStart.finish, build.loading.load

    def patiently(self):
        wait_until(lambda: self._states.empty() or not self._thread.is_alive(), "the early load")
        return finish(self)

    monkeypatch.setattr(HeadStart, "finish", patiently)
    monkeypatch.setattr(build.loading, "load", lambda *given: (found.append(given[-1]), load(*given)))
    return found


def day(number):
    clusters, start = range(100 * number + 1, 100 * number + 61), 86400 * number
    return {
        f"{number}/history": "junk\n" + "".join(ran(own, 0, T0 + start + 110) for own in clusters),
        f"{number}/jobs.log": "".join(life(own, start=start) for own in clusters),
        f"{number}/queue": queued(999, ServerTime=T0 + start + 200),
    }


def waiting(tmp_path):
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(HeadStart, "offer", lambda self, state: None)
        ingest("plain", tmp_path / "in")
    return contents("plain", COMPARED, rounded=True)


def test_two_nights_and_their_exports(early, tmp_path):
    for number in range(2):
        ingest("data", write(tmp_path / "in", day(number)))
        export(tmp_path / "data", UTC)
        assert {file.partition("/")[0] for file in early[-1]} == {"ads", "events"}
    for name in ("jobs", "job_attempts", "events"):
        assert rows("data", f"from {name} order by all") == rows(
            "data", f"from 'data/export/{name}/*.parquet' order by all"
        )
    assert contents("data", COMPARED, rounded=True) == waiting(tmp_path)


def test_a_year_that_the_rest_of_the_harvest_corrects_drops_the_early_load(early, tmp_path):
    log = "".join(submit(cluster, "03/01 12:00:10", node="A") for cluster in range(900, 1200))
    files = {"x.dag": "JOB A s", "x.dag.dagman.out": dagman_out(*node_job("A", 900)), "x.log": log}
    ingest("data", write(tmp_path / "in", files, modified=2_000_000_000))
    assert early == [set()] and one("data", "select count(*), max(year(event_at)) from events") == (300, 2026)


def test_a_fault_in_the_early_load_costs_only_time(early, tmp_path, monkeypatch):
    load_early = build.load_early

    def failing(*given):
        load_early(*given)
        raise OSError("no space")

    monkeypatch.setattr(build, "load_early", failing)
    ingest("data", write(tmp_path / "in", day(0)))
    assert early == [set()] and contents("data", COMPARED, rounded=True) == waiting(tmp_path)
    assert not Path("data/.work").exists()
