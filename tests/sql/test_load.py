"""The runner of models, the waves, the checks, and what an upgrade redoes."""

import re
import shutil
from pathlib import Path

import msgspec
import pytest

from condorlake.cli import reporting
from condorlake.config import Column
from condorlake.errors import Failure
from condorlake.lake import staging
from condorlake.reports import page, sections
from condorlake.sources.files import tasks
from condorlake.warehouse import catalog, models, note, sql_files
from condorlake.warehouse import load as loading
from condorlake.warehouse.connection import open_read_only
from condorlake.warehouse.names import RESERVED_COLUMNS
from tests.databases import model_rows
from tests.helpers import ROOT, SAMPLE, UTC, contents, finished, ingest, life, one, queued, rows, write


def test_a_model_from_a_few_given_rows():
    nodes = [
        {"dag_path": "/x", "node": node, "kind": kind, "status": status, "attempt": 1, "is_abort_trigger": False, "dag_status": "failed", "has_dag_file": True}
        for node, kind, status in [("A", "job", "failed"), ("B", "job", "waiting"), ("F", "final", "failed"), ("S", "service", "failed")]
    ]  # fmt: skip
    assert [row["node"] for row in model_rows("root_causes", node_states=nodes)] == ["A"]
    assert [row["node"] for row in model_rows("root_causes", node_states=nodes[1:])] == ["F"]


def test_every_sql_file_opens_with_what_it_is_and_few_edit_by_hand():
    texts = {path.name: path.read_text() for path in (ROOT / "sql").rglob("*.sql")}
    assert [name for name, text in texts.items() if not re.match(r"-- [A-Z]", text)] == []
    assert [
        name for name, model in models.models().items() if not model.file.description.startswith("One row per")
    ] == []
    by_hand = {name for name, text in texts.items() if re.search(r"(?m)^\s*(delete from|update|insert into) ", text)}
    assert by_hand == {f"{name}.sql" for name in sql_files.folder("edits")} and len(by_hand) <= 8


def test_no_folder_of_the_package_has_more_than_twelve_modules():
    folders = [ROOT / "pipeline", *(ROOT / "pipeline").rglob("*/")]
    assert [
        folder for folder in folders if len([path for path in folder.glob("*.py") if path.name[0] != "_"]) > 12
    ] == []


def test_many_waves_give_the_rows_of_one(tmp_path, monkeypatch, sample_data):
    sizes, run = [], models.Runner.run
    monkeypatch.setattr(
        models.Runner, "run", lambda self, staged: (sizes.append(len(staged.get("events", ()))), run(self, staged))
    )
    monkeypatch.setattr(tasks, "PIECE_BYTES", 100_000)
    monkeypatch.setattr(loading, "WAVE_BYTES", {"ads": 600_000, "dags": 1, "events": 250_000})
    settings = msgspec.structs.replace(UTC, year=2026)
    events = ingest("data", SAMPLE, settings=settings).batch.runs[0].events
    assert contents("data") == contents(sample_data)
    assert sum(sizes) == events and 0 < max(sizes) < events / 2


@pytest.mark.parametrize(("table", "check"), [("jobs", "jobs_counted_twice"), ("events", "events_loaded_twice")])
def test_a_load_that_doubles_rows_is_not_published(tmp_path, monkeypatch, table, check):
    ingest("data", write(tmp_path / "in", {"history": finished(1)}))
    run = models.Runner.run

    def doubling(self, staged):
        run(self, staged)
        if table in staged:
            name = {"jobs": "job_records", "events": "event_copies"}[table]
            self._db.execute(f"insert into internal.{name} from internal.{name}")

    write(tmp_path / "in", {"more": finished(2), "log": life(2)})
    with monkeypatch.context() as broken, pytest.raises(Failure, match=f"check {check} failed"):
        broken.setattr(models.Runner, "run", doubling)
        ingest("data", tmp_path / "in")
    assert one("data", "select count(*) from jobs") == 1
    ingest("data", tmp_path / "in")
    assert one("data", "select count(*) from jobs") == 2


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """edited(file, old, new) changes a copy of the package, and says whether the next run parses the lake again."""
    ingest("data", folder := write(tmp_path / "in", {"history": finished(1), "log": life(1)}))
    monkeypatch.setattr(sql_files, "ROOT", shutil.copytree(ROOT / "sql", tmp_path / "sql"))
    monkeypatch.setattr(note, "_PACKAGE", shutil.copytree(ROOT / "pipeline", tmp_path / "pipeline"))
    parsed, read = [], staging.read
    monkeypatch.setattr(staging, "read", lambda *where: parsed.append(where) or read(*where))

    def forget():
        sql_files.folder.cache_clear()
        models.models.cache_clear()

    def edit(name, old, new):
        path = Path(name)
        write(path.parent, {path.name: path.read_text().replace(old, new) if old else new})
        forget()
        parsed.clear()
        assert ingest("data", folder).is_published
        return bool(parsed)

    yield edit
    forget()


def test_a_changed_view_is_only_defined_again_and_a_changed_parser_or_model_rebuilds(edited):
    assert not edited("sql/views/event_names.sql", "'submit execute", "'sent execute")
    assert one("data", "select event_name from events where event_number = 0") == "sent"
    assert not edited("sql/models/harvests/source_files.sql", "per file read", "per file that was read")
    assert "that was read" in one("data", "select comment from duckdb_tables() where table_name = 'source_files'")
    assert edited("sql/models/harvests/source_files.sql", "path, kind,", "path, upper(kind) as kind,")
    assert one("data", "select min(kind) from source_files") == "EVENT_LOG"
    assert edited("pipeline/parsers/events/fields.py", "SlotName", "Slot")


def test_an_alarm_and_a_report_section_are_one_file_each(edited, capsys):
    section = (
        "-- Waits.\nselect pending_seconds * 60 as wait_seconds, 0.25 as lost_rate, 7 as peak_mb from job_delays\n"
    )
    write(Path("sql/reports"), {"resources/9_waits.sql": section, "page/99_waits.sql": section})
    assert not edited(
        "sql/alarms/mine.sql",
        None,
        "-- One row.\nselect 2 as urgency, count(*) as how_many, 'Mine' as what from jobs\n",
    )
    assert rows("data", "select how_many from attention where what = 'Mine'") == [(1,)]
    with open_read_only(Path("data")) as db:
        reporting.show("resources", sections.fetch(db, "resources"), "table", None)
        for shown in (capsys.readouterr().out, page.render(db)):
            assert all(words in shown for words in ("Waits", "10.0 min", "25.0%", "peak (MiB)"))


def test_no_extra_column_gets_in_the_way_of_our_sql(tmp_path):
    words = {word for path in (ROOT / "sql").rglob("*.sql") for word in re.findall(r" as ([a-z]\w*)", path.read_text())}
    columns = {name: Column("Mine") for name in words - RESERVED_COLUMNS}
    folder = write(
        tmp_path / "in",
        {"q": queued(1, Mine="m", DESIRED_Sites="A,B"), "history": finished(2, Mine="m"), "log": life(2)},
    )
    ingest("data", folder, settings=msgspec.structs.replace(UTC, columns=columns))
    ingest("plain", folder)
    assert (
        one("data", "select queue.sites, jobs.stream, counted_jobs.alert from queue, jobs, counted_jobs") == ("m",) * 3
    )
    others = {name for name in catalog.relations() if "." not in name} - {"jobs", "job_runs", "queue", "queue_snapshots", "counted_jobs", "ingest_runs", "source_health"}  # fmt: skip
    assert contents("data", others) == contents("plain", others)
