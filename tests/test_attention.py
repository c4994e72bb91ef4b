"""The page, `attention` and metrics.prom agree, and are calm only on data that are whole and fresh."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from condorlake import config, run
from condorlake.errors import Failure
from condorlake.sources.harvest import Request
from tests.helpers import T0, cli, cli_json, finished, ingest, queued, write
from tests.morning import fresh_opening, metrics, opening

pytestmark = pytest.mark.slow

CALM = "Nothing needs attention"
HARVEST_ALARMS = 'alarms{kind="harvest",urgency="1"}'


def recent(cluster, **attributes):
    now = int(time.time())
    return finished(cluster, QDate=now - 700, CompletionDate=now - 600, **attributes)


def night():
    """The steps of `nightly`, less the export and without Prefect."""
    settings = config.load(None)
    request = Request.configured("nightly", settings)
    return run.run(
        Path("data").resolve(), settings, request, lambda step, *own: [] if step is run.export else step(*own)
    )


@pytest.fixture
def history(tmp_path):
    """The one source in the settings: three jobs, of which one failed, that ended ten minutes ago."""
    text = recent(1) + recent(2) + recent(3, ExitCode=1)
    return write(tmp_path, {"condorlake.toml": '[[source]]\npath = "history"', "history": text}) / "history"


def test_a_harvest_that_fails_wholly_is_told_everywhere_and_so_is_the_recovery(history):
    night()
    assert CALM in opening() and "was whole" in opening()
    assert cli("attention", "--check").stdout.startswith(CALM)
    read_at, good = f'source_last_read_timestamp_seconds{{source="{history}"}}', metrics()
    assert (good["last_run_success"], good[HARVEST_ALARMS]) == (1, 0)
    assert (good['last_night_jobs{outcome="succeeded"}'], good['last_night_jobs{outcome="failed"}']) == (2, 1)
    assert not any(name.startswith(("queue_jobs", "pool_")) for name in good)  # neither was harvested

    history.rename("away")
    with pytest.raises(Failure):
        night()
    cli("report", "--output", "page.html")
    for said in (opening(), opening("page.html"), " ".join(cli("attention", "--check", status=1).stdout.split())):
        assert "The last run failed" in said and f"{history}: No such file" in said and CALM not in said
    bad = metrics()
    assert (bad["last_run_success"], bad['last_run_status{status="failed"}']) == (0, 1)
    assert bad[HARVEST_ALARMS] > 0 and bad[read_at] == good[read_at] and bad[f'source_up{{source="{history}"}}'] == 0

    Path("away").rename(history)
    night()
    assert CALM in opening() and (metrics()["last_run_success"], metrics()[HARVEST_ALARMS]) == (1, 0)


def test_an_unforeseen_error_in_the_export_is_on_the_page(history, monkeypatch):
    def exhaust(*_):
        raise MemoryError("no room for the export")

    night()
    monkeypatch.setattr(run.exporting, "export", exhaust)
    settings = config.load(None)
    assert run.run(Path("data").resolve(), settings, Request.configured("nightly", settings)).exit_status == 3
    for said in (opening(), " ".join(cli("attention", "--check", status=1).stdout.split())):
        assert "no room for the export" in said and CALM not in said
    assert metrics()["last_run_success"] == 0


def test_the_very_first_run_fails(history):
    assert "no warehouse here" in " ".join(cli("attention", "--check", status=1).stdout.split())
    assert not Path("data").exists()
    history.unlink()
    with pytest.raises(Failure):
        night()
    assert "The last run failed" in opening() and "No such file" in opening()
    assert metrics()["last_run_success"] == 0 and 'alarms{kind="stalled",urgency="1"}' not in metrics()


def test_a_source_that_has_nothing_new_is_not_stale(history, monkeypatch):
    three_days_ago = time.time() - 3 * 86400
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: three_days_ago)
        write(Path(), {"history": finished(1)}, modified=T0 + 200)
        night()
    assert "Source is stale" in cli("attention", "--check", status=1).stdout
    assert not night().is_published
    assert "stale" not in cli("attention", "--check").stdout and metrics()[HARVEST_ALARMS] == 0
    # Its only job ended long ago.
    assert "too old" in opening() and CALM not in opening()


def test_a_run_that_is_killed_is_a_failure(history):
    ingest("data", history)
    killed = (
        "import os; from pathlib import Path; from condorlake import run; from condorlake.config import Settings;"
        "run.run(Path('data'), Settings(), run.Request('nightly'), lambda *_: os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", killed]).returncode == -9
    assert "stopped or killed" in cli("attention", "--check", status=1).stdout
    # Earlier releases kept the number of the process, which in a container soon is another's.
    record = Path("data/.last-run.json")
    record.write_text(record.read_text().replace('"at":', '"pid":1,"at":'))
    assert "stopped or killed" in cli("attention", "--check", status=1).stdout


def test_a_run_that_is_at_work_is_no_failure_even_if_a_second_one_is_turned_away(history):
    night()

    def step(function, *arguments):
        if function is run.read_files:
            assert "another condorlake run" in cli("ingest", status=1).stderr
            assert cli("attention", "--check").stdout.startswith(CALM) and metrics()["last_run_success"] == 1
        return function(*arguments)

    assert run.run(Path("data").resolve(), config.load(None), Request("ingest"), step).exit_status == 0


@pytest.mark.parametrize("mistake", ["<b>timezon = 1", '[columns]\nOwner = { attribute = "X" }'])
def test_a_mistake_in_the_settings_leaves_no_calm_page(history, mistake):
    good = Path("condorlake.toml").read_text()
    write(Path(), {"condorlake.toml": f"umask = 0o027\n{good}"})
    night()
    write(Path(), {"condorlake.toml": f"{good}\n{mistake}"})
    error = cli("nightly", env={"PREFECT_HOME": "home"}, status=2).stderr.removeprefix("condorlake: error: ").strip()
    assert (
        opening().startswith("The last run failed")
        and error in opening()
        and CALM not in Path("data/report.html").read_text()
    )
    assert (metrics()["last_run_success"], metrics()[HARVEST_ALARMS]) == (0, 1)
    assert {Path("data", name).stat().st_mode & 0o777 for name in ("report.html", "metrics.prom")} == {0o640}
    write(Path(), {"condorlake.toml": good})
    assert "The last run failed" in cli("attention", "--check", status=1).stdout


def test_a_damaged_warehouse_is_not_calm(history):
    ingest("data", history)
    Path("data/warehouse.duckdb").unlink()
    Path("data/warehouse.duckdb").write_text("not a database")
    assert "no warehouse that can be read" in cli("attention", status=1).stdout
    with pytest.raises(Failure):
        fresh_opening()
    assert "cannot be opened" in opening()


def test_one_owners_items_and_their_jobs(tmp_path):
    held = {"JobStatus": 5, "EnteredCurrentStatus": T0}
    queue = queued(7, HoldReasonCode=34, HoldReason="memory \x1b]0;taken\x07", **held)
    queue += queued(8, Owner="o'bob", HoldReasonCode=13, HoldReason="no input", **held)
    ingest("data", write(tmp_path / "in", {"queue": queue}))
    text = cli("attention", "--check").stdout  # holds are for today, not for now
    assert all(words in text for words in ("7.0", "8.0", "no input")) and "\x1b" not in text
    [item] = cli_json("attention", "--owner", "o'bob")
    assert item["example_jobs"] == ["8.0"]
    assert [row["cluster_id"] for row in cli_json("sql", item["query"])] == [8]


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool on PATH")
def test_promtool_accepts_the_metrics_and_reads_a_strange_name_back(tmp_path):
    folder = write(tmp_path / 'a"b\\c\nd é} 1', {"queue": queued(1) + queued(2), "history": finished(3)})
    cli("ingest", folder)
    with open("data/metrics.prom") as file:
        checked = subprocess.run(["promtool", "check", "metrics"], stdin=file, capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")
    found = metrics()
    assert found['queue_jobs{status="idle"}'] == 2
    # JSON escapes these three characters as Prometheus does.
    assert found[f"source_up{{source={json.dumps(str(folder), ensure_ascii=False)}}}"] == 1


def test_sql_takes_a_leading_comment_and_rounds_and_wraps_only_tables(sample_data):
    query = "-- A note, a=b.\nselect 2 / 3 as x, repeat('word ', 40) as text"
    assert cli_json("sql", query, "--data", sample_data) == [{"x": 2 / 3, "text": "word " * 40}]
    table = cli("sql", query, "--data", sample_data).stdout
    assert "0.67 " in table and table.count("word") == 40 and max(map(len, table.splitlines())) < 100
    assert "--formt" in cli("sql", "--formt", "--data", sample_data, status=2).stderr


def test_a_night_that_has_no_prefect_server_leaves_no_calm_page(history):
    night()
    cli("nightly", env={"PREFECT_API_URL": "http://127.0.0.1:1/api", "PREFECT_HOME": "home"}, status=1)
    assert "The last run failed" in opening() and "does not answer" in opening()
    assert metrics()["last_run_success"] == 0
