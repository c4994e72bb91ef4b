"""After `forget --owner`, the name is in no file of the data folder, and does not come back."""

import shutil
import time
from pathlib import Path

import pytest

from condorlake import config, repair, run
from condorlake.forgetting import forget
from condorlake.lake import inbox, upkeep
from condorlake.lake.store import Lake
from condorlake.sources.files.discover import Place
from condorlake.sources.harvest import Request
from condorlake.warehouse import build_info
from tests.forgetting.accounts import totals
from tests.forgetting.pool import HER_CORE_HOURS, HER_WORDS, RUNNING, ran, share, write_pool
from tests.forgetting.search import files_with
from tests.helpers import (
    T0,
    UTC,
    cli,
    cli_json,
    contents,
    event,
    finished,
    ingest,
    life,
    one,
    queued,
    rows,
    submit,
    terminate,
    write,
)
from tests.inboxes import inboxes

pytestmark = pytest.mark.slow
NAME = b"zelda"


@pytest.fixture
def pool(tmp_path):
    return write_pool(tmp_path / "pool")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def traces(data):
    return {word: found for word in (NAME, *map(str.encode, HER_WORDS)) if (found := files_with(data, word))}


def her_hours(data):
    return one(data, "select sum(core_hours) from usage_daily where owner like 'forgotten-%'")


def test_every_byte_of_a_folder_that_has_been_in_use(pool, data):
    with inboxes() as (mail, _):
        notices = f'[notices]\ndomains = ["example.org"]\nsmtp = "smtp://127.0.0.1:{mail.server_address[1]}"'
        write(Path(), {"condorlake.toml": f'timezone = "UTC"\n[[source]]\npath = "pool"\n{notices}\n'})
        cli("nightly")
        cli("notices", "--send")
        cli("notices")
    [alarm] = (own["alarm_id"] for own in cli_json("sql", "from attention") if own["kind"] == "held")
    cli("silence", alarm, "--for", "7d", "--reason", "zelda knows")
    cli("export", "--table", "job_ads,dag_diagnoses,job_diagnoses,notices,alarm_history")
    cli("export", "--owner", "zelda", "--output", "for-zelda")
    write(data, {"outbox/zelda.eml": "To: zelda@example.org"})
    inbox.write(data / "lake", inbox.Sample("pool", T0 + 10900, {"accounting": share("bio.zelda@example.org", 10900)}))
    places = {path.split("/")[1] if path.startswith("lake/") else path.split("/")[0] for path in files_with(data, NAME)}
    assert places >= {
        "ads", "events", "dags", "manifests", "alarms", "silences", "notices", "inbox", "warehouse.duckdb",
        ".spare.duckdb", ".exports.json", "export", "outbox", "report.html", "prefect",
    }  # fmt: skip
    assert len(traces(data)) == 1 + len(HER_WORDS)
    expected = totals(data)

    done = cli("forget", "--owner", "zelda", "--yes")
    assert "Forgot 17 jobs" in done.stdout and "1 DAG runs" in done.stdout
    assert "for-zelda: not rewritten" in done.stderr
    assert "13 of these jobs are still in a queue" in done.stderr
    assert traces(data) == {}
    assert totals(data) == expected
    assert her_hours(data) == pytest.approx(HER_CORE_HOURS)
    assert one(data, "select request_cpus, request_memory_mb from jobs where cluster_id = 1") == (2, 4096)
    assert one(data, "select owner, executable from jobs where cluster_id = 7") == ("cy", "/home/cy/run")
    assert one(data, "select remove_reason from jobs where cluster_id = 6").startswith("via condor_rm (by user forgot")

    # Her files are still there, the negotiator still lists her, and a file with her name changes.
    built = build_info.read(data).build_id
    inbox.write(data / "lake", inbox.Sample("pool", T0 + 12000, {"accounting": share("bio.zelda@example.org", 12000)}))
    assert traces(data) == {}
    write(pool, {"zelda.shares": share("bio.zelda@example.org", 13000)})
    assert "and 0 DAG runs from 1 new or changed files" in cli("nightly").stdout
    assert traces(data) == {}
    assert build_info.read(data).build_id == built


def test_a_job_that_was_running_is_counted_to_its_end(pool, data):
    ingest(data, pool)
    forget(data, UTC, "zelda")
    built = build_info.read(data).build_id
    ingest(data, write(pool, {"queue": queued(4, ServerTime=T0 + 12600, **RUNNING)}))
    assert her_hours(data) == pytest.approx(HER_CORE_HOURS + 0.5)
    assert build_info.read(data).build_id == built

    with (pool / "zelda/zelda.log").open("a") as log:
        log.write(terminate(4, 16200))
    ingest(data, pool)
    attempts = "select outcome, slot_seconds, source from job_attempts where cluster_id = 4"
    assert rows(data, attempts) == [("succeeded", 7200, "log")]
    ingest(data, write(pool, {"history.2": finished(4, **ran("zelda", 9000, 7200, Cmd="/home/zelda/thesis"))}))
    assert rows(data, attempts) == [("succeeded", 7200, "log")]
    assert one(data, "select count(*) from events where cluster_id = 4") == 0
    assert traces(data) == {}


def test_copies_of_her_files_bring_nothing_back(pool, data, tmp_path):
    ingest(data, pool)
    forget(data, UTC, "zelda")
    expected = totals(data)
    copy = shutil.copytree(pool / "zelda", tmp_path / "elsewhere")
    for file in (*copy.rglob("*.log"), shutil.copy(pool / "history", copy), shutil.copy(pool / "epochs", copy)):
        Path(file).write_text("\n" + Path(file).read_text())
    read = ingest(data, copy).batch.runs[0]
    assert (read.ads, read.dags) == (7, 1) and read.events > 10
    assert traces(data) == {}
    assert totals(data) == expected


def test_an_old_lake_forgets_in_its_retired_entries_and_is_not_rebuilt_again(pool, data, monkeypatch):
    monkeypatch.setattr(upkeep, "COMPACT_AFTER_BATCHES", 1)
    ingest(data, pool)
    shutil.rmtree(pool / "zelda/two")
    for _ in range(4):
        ingest(data, pool)
    assert any(file.startswith("lake/retired/") for file in files_with(data, NAME))
    write(data, {"lake/alarms/2020-01-01.json": "[{"})
    [warning] = forget(data, UTC, "zelda").warnings
    assert "2020-01-01.json: not rewritten" in warning

    built, expected = build_info.read(data).build_id, totals(data)
    for _ in range(5):
        assert ingest(data, pool).batch.runs[0].dags == 0
    assert build_info.read(data).build_id == built
    repair.rebuild(data, UTC)
    assert traces(data) == {} and totals(data) == expected


def test_a_later_user_of_the_same_name_keeps_it(pool, data):
    ingest(data, pool)
    forget(data, UTC, "zelda")
    start = int(time.time()) + 60 - T0
    job = finished(20, QDate=T0 + start, **ran("zelda", start + 10, 100, Cmd="/home/zelda/new"))
    ingest(
        data,
        write(pool, {"history.2": "\n" + (pool / "history").read_text() + job, "zelda/new.log": life(20, start=start)}),
    )
    assert rows(data, "select cluster_id, executable from jobs where owner = 'zelda'") == [(20, "/home/zelda/new")]
    assert one(data, "select count(*) from events where cluster_id = 20") == 3
    assert files_with(data, b"thesis") == []


def test_a_group_with_her_name_keeps_it(tmp_path, data):
    jobs = finished(1, **ran("alice", 10, 3600, "alice")) + finished(
        2, **ran("bob", 10, 7200, "alice", ProjectName="alice")
    )
    ingest(data, write(tmp_path / "in", {"history": jobs}))
    [warning] = forget(data, UTC, "alice").warnings
    assert warning.endswith("keep it: group alice; project alice")
    found = rows(data, "select acct_group, left(acct_user, 9), project, core_hours from usage_daily order by 2")
    assert found == [("alice", "bob", "alice", 2), ("alice", "forgotten", None, 1)]


def test_people_whose_names_have_hers_as_a_part_keep_them(tmp_path, data):
    def job(cluster, owner):
        return finished(cluster, **ran(owner, 10, 60, Cmd=f"/home/{owner}/run"))

    ingest(data, folder := write(tmp_path / "in", {"history": job(1, "li") + job(2, "li.wei")}))
    assert forget(data, UTC, "li").warnings == ["these have the name in their own, and keep it: person li.wei"]
    ingest(data, write(folder, {"history.2": job(3, "li.wei") + job(4, "mei-li")}))
    found = rows(data, "select owner, executable from jobs where cluster_id > 1 order by cluster_id")
    assert found == [(owner, f"/home/{owner}/run") for owner in ("li.wei", "li.wei", "mei-li")]


@pytest.mark.parametrize("keep_days", [None, 1])
def test_an_access_point_and_its_centre(pool, data, tmp_path, keep_days):
    """The centre has taken the lake once before the access point forgets, and a second one only afterwards."""
    point, late = tmp_path / "point", tmp_path / "late"
    settings = config.Settings(timezone="UTC", warehouse=config.Warehouse(keep_days=keep_days))
    run.harvest_only(point, UTC, Request("ingest", (Place(str(pool)),)))
    ingest(data, point / "lake", settings=settings)
    expected = totals(data)

    forget(point, UTC, "zelda")
    assert traces(point) == {} and not (point / "warehouse.duckdb").exists()
    run.harvest_only(point, UTC, Request("ingest", (Place(str(pool)),)))
    assert traces(point) == {}
    ingest(late, point / "lake", settings=settings)
    assert traces(late) == {} and totals(late) == expected

    ingest(data, point / "lake", settings=settings)
    assert totals(data) == expected
    forget(data, settings, "zelda")
    ingest(data, point / "lake", settings=settings)
    assert traces(data) == {} and totals(data) == expected


def test_an_access_point_forgets_again_in_a_fresh_copy_of_her_files(pool, tmp_path):
    point = tmp_path / "point"
    run.harvest_only(point, UTC, Request("ingest", (Place(str(pool)),)))
    forget(point, UTC, "zelda")
    copy = shutil.copytree(pool, tmp_path / "restored", copy_function=shutil.copy)
    run.harvest_only(point, UTC, Request("ingest", (Place(str(copy)),)))
    assert traces(point) == {}


def test_an_access_point_does_not_forget_without_the_attributes_that_it_harvests_with(pool):
    write(Path(), {"ap.toml": '[attributes]\nproject = ["Campaign"]'})
    cli("ingest", pool, "--no-load", "--config", "ap.toml")
    assert "its own [attributes]" in cli("forget", "--owner", "zelda", "--yes", status=2).stderr


def test_a_name_that_only_a_log_has_can_be_forgotten(tmp_path, data):
    removal = event(9, 1, 5, "Job was aborted.", "\tvia condor_rm (by user zelda)")
    ingest(data, write(tmp_path / "in", {"job.log": submit(1, 0) + removal}))
    forget(data, UTC, "zelda")
    assert files_with(data, NAME) == []


def test_what_is_forgotten_raises_no_alarm_gets_no_mail_and_is_said_to_be_forgotten(tmp_path, data):
    dagman = finished(1, Owner="zelda", Cmd="/usr/bin/condor_dagman", JobUniverse=7, ExitCode=1)
    held = "".join(
        queued(2, proc, Owner="zelda", JobStatus=5, HoldReason="no input", HoldReasonCode=13) for proc in range(3)
    )
    write(tmp_path, {"condorlake.toml": '[notices]\ndomains = ["example.org"]', "in/history": dagman, "in/queue": held})

    def told():
        cli("notices")
        unread = [row for row in cli_json("attention") if row["what"].startswith("DAGs failed whose")]
        return len(unread), len(list(data.glob("outbox/*.eml")))

    cli("ingest", "in")
    assert told() == (1, 1)
    assert "brings the name back" in cli("forget", "--owner", "zelda", "--yes").stderr
    assert told() == (0, 0)
    assert one(data, "select distinct headline from job_diagnoses").startswith("Held; the job has been forgotten")


def test_without_yes_or_with_a_wrong_request_nothing_changes(pool, data):
    write(Path(), {"other.toml": 'timezone = "UTC"\n[attributes]\nproject = ["Owner"]\n'})
    cli("ingest", pool)

    def files():
        return {file: file.read_bytes() for file in data.rglob("*") if file.is_file()}

    before = files()
    said = cli("forget", "--owner", "zelda").stdout
    assert "Would forget 17 jobs from 2026-03-01 to 2026-03-01 (1 known only from logs), 14 events and 1 DAG" in said
    assert "Nothing was changed" in cli("forget", "--before", "2026-04-01").stdout
    assert files() == before
    for arguments, message in {
        ("--owner", "Zelda"): "did you mean zelda?",
        ("--owner", "bio"): "no job in",
        ("--owner", ""): "give a user's own name",
        ("--before", "2999-01-01"): "in the future",
        ("--before", "soon"): "soon",
        ("--owner", "zelda", "--before", "2026-04-01"): "give either",
        (): "give either",
    }.items():
        assert message in cli("forget", *arguments, "--yes", status=2).stderr
    assert Lake(data / "lake").read().state.batch == 1 and not (data / "lake/forgotten.json").exists()

    cli("rebuild", "--config", "other.toml")
    expected = contents(data)
    assert "built with other settings" in cli("forget", "--owner", "zelda", "--yes", status=2).stderr
    assert "would have changed" in cli("forget", "--owner", "zelda", "--yes", "--config", "other.toml", status=1).stderr
    cli("ingest", pool, "--config", "other.toml")
    assert contents(data) == expected
