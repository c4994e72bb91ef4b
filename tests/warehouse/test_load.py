"""The runner of models, the waves and the checks."""

import re

import msgspec
import pytest

from condorlake.config import Column
from condorlake.errors import Failure
from condorlake.sources.files import tasks
from condorlake.warehouse.increments import waves
from condorlake.warehouse.runner import Runner
from condorlake.warehouse.schema import sql_files
from tests.helpers import ROOT, SAMPLE, UTC, contents, finished, ingest, life, one, queued, write

pytestmark = pytest.mark.slow


def test_many_waves_give_the_rows_of_one(tmp_path, monkeypatch, sample_data):
    sizes, run = [], Runner.run
    monkeypatch.setattr(
        Runner, "run", lambda self, staged: (sizes.append(len(staged.get("events", ()))), run(self, staged))
    )
    monkeypatch.setattr(tasks, "PIECE_BYTES", 100_000)
    monkeypatch.setattr(waves, "WAVE_BYTES", {"ads": 600_000, "dags": 1, "events": 250_000})
    settings = msgspec.structs.replace(UTC, year=2026)
    events = ingest("data", SAMPLE, settings=settings).batch.runs[0].events
    assert contents("data") == contents(sample_data)
    assert sum(sizes) == events and 0 < max(sizes) < events / 2


@pytest.mark.parametrize(("table", "check"), [("jobs", "jobs_counted_twice"), ("events", "events_loaded_twice")])
def test_a_load_that_doubles_rows_is_not_published(tmp_path, monkeypatch, table, check):
    ingest("data", write(tmp_path / "in", {"history": finished(1)}))
    run = Runner.run

    def doubling(self, staged):
        run(self, staged)
        if table in staged:
            name = {"jobs": "job_records", "events": "event_copies"}[table]
            self._db.execute(f"insert into internal.{name} from internal.{name}")

    write(tmp_path / "in", {"more": finished(2), "log": life(2)})
    with monkeypatch.context() as broken, pytest.raises(Failure, match=f"check {check} failed"):
        broken.setattr(Runner, "run", doubling)
        ingest("data", tmp_path / "in")
    assert one("data", "select count(*) from jobs") == 1
    ingest("data", tmp_path / "in")
    assert one("data", "select count(*) from jobs") == 2


def test_no_extra_column_gets_in_the_way_of_our_sql(tmp_path):
    words = {word for path in (ROOT / "sql").rglob("*.sql") for word in re.findall(r" as ([a-z]\w*)", path.read_text())}
    columns = {name: Column("Mine") for name in words | {"owner", "extra_owner", "ended_at", "status"}}
    folder = write(
        tmp_path / "in",
        {"q": queued(1, Mine="m", DESIRED_Sites="A,B"), "history": finished(2, Mine="m"), "log": life(2)},
    )
    ingest("data", folder, settings=msgspec.structs.replace(UTC, columns=columns))
    ingest("plain", folder)
    query = "select queue.sites, jobs.stream, jobs.owner, counted_jobs.alert from queue, jobs, counted_jobs"
    assert one("data", query) == ("m",) * 4
    others = sql_files.public_relations().keys() - {"jobs", "job_runs", "queue", "queued_jobs", "queue_snapshots", "counted_jobs", "ingest_runs", "source_health"}  # fmt: skip
    assert contents("data", others) == contents("plain", others)
