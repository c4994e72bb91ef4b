"""The entries of files that are gone leave the manifests, and nothing else changes."""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from condorlake import repair, run
from condorlake.config import Settings, Source
from condorlake.errors import Failure
from condorlake.lake import upkeep
from condorlake.lake.store import Lake
from condorlake.sources.harvest import Request
from tests.helpers import (
    T0,
    cli,
    cli_json,
    contents,
    dagman_out,
    execute,
    finished,
    ingest,
    life,
    node_job,
    one,
    rows,
    submit,
    terminate,
    write,
)

RELATIONS = [
    "jobs",
    "events",
    "dag_runs",
    "source_files",
    "(select code, path, resolved_at is null from ingest_issues)",
]


@pytest.fixture(autouse=True)
def _compacting_often(monkeypatch):
    monkeypatch.setattr(upkeep, "COMPACT_AFTER_BATCHES", 2)


@pytest.fixture
def settings(tmp_path):
    return Settings(timezone="UTC", sources=(Source(str(write(tmp_path / "in", {}))),))


def harvest(settings, nights=1):
    for _ in range(nights):
        outcome = run.harvest_only(Path("data").resolve(), settings, Request.configured("ingest", settings))
    return outcome


def state():
    return Lake(Path("data/lake")).read().state


def retire(settings, files):
    """The files are read, and then put away until they have been retired."""
    write(Path("in/old"), files)
    harvest(settings)
    Path("in/old").rename("attic")
    harvest(settings, nights=6)
    assert state().retired and not state().streams and not state().cursors and not state().issues


def test_the_manifests_do_not_grow_and_the_warehouse_has_everything(settings):
    sizes = []
    for night in range(1, 31):
        shutil.rmtree("in")
        write(Path("in"), {f"{night}.log": life(night), f"{night}.log.gz": b"\x1f\x8b broken"})
        harvest(settings)
        sizes.append(len(state().streams) + len(state().cursors) + len(state().issues) + len(state().resolutions))
    assert max(sizes[20:]) <= max(sizes[:10])
    assert len(list(Path("data/lake/manifests").iterdir())) <= 6
    ingest("data", "in", settings=settings)
    assert one("data", "select (select count(*) from events), count(*) from source_files") == (90, 30)
    assert one("data", "select count(*), count(resolved_at) from ingest_issues where kind = 'record'") == (30, 29)
    assert cli_json("status", "--section", "runs")[-1]["issues"] == 1
    before = contents("data", RELATIONS)
    repair.redact(Path("data").resolve(), settings)
    assert contents("data", RELATIONS) == before and len(state().streams) < 5


def test_a_file_that_comes_back_goes_on_where_it_was(settings):
    retire(settings, {"job.log": submit(1, 0), "history": finished(1)})
    Path("attic").rename("in/back")
    assert not harvest(settings, nights=6).batch.parts and not state().parts[2:]
    # Only its cursor is in the manifests now, and its first bytes change as it grows.
    write(Path("in/back"), {"job.log": submit(1, 0) + execute(1, 5) + terminate(1, 9)})
    assert [part.rows for part in harvest(settings).batch.parts] == [2]
    ingest("data", "in", settings=settings)
    assert one("data", "select (select count(*) from jobs), count(*) from events") == (1, 3)


def test_a_dag_that_comes_back_elsewhere_is_one_run(settings):
    retire(settings, {"x.dag": "JOB A s", "x.dag.dagman.out": dagman_out(*node_job("A", 1, 1))})
    ingest("data", "in", settings=settings)
    Path("attic").rename("in/back")
    ingest("data", "in", settings=settings)
    assert rows("data", "select dag_path from dag_runs") == [(str(Path("in/back/x.dag").resolve()),)]


def test_a_corrected_zone_reaches_retired_files(settings):
    retire(settings, {"job.log": life(1)})
    ingest("data", "in", settings=replace(settings, timezone="Europe/Berlin"))
    assert one("data", "select epoch(min(event_at)) from events") == T0 - 3600


def test_a_damaged_file_of_retired_entries_is_named_and_can_be_given_up(settings):
    retire(settings, {"job.log": life(1), "x.dag": "JOB A s", "x.dag.dagman.out": dagman_out(*node_job("A", 1, 1))})
    write(Path("in"), {"new.log": life(2)})
    ingest("data", "in", settings=settings)
    (damaged := next(Path("data/lake/retired").iterdir())).write_text("damaged")
    assert damaged.name in cli("status", status=1).stderr
    with pytest.raises(Failure, match=damaged.name):
        repair.rebuild(Path("data").resolve(), settings)
    repair.rebuild(Path("data").resolve(), settings, skip_damaged=True)
    assert one("data", "select list(distinct cluster_id) from events") == [2]
    assert one("data", "select code from ingest_issues") == "lake_damaged"
