"""A centre takes the lakes of access points as sources."""

import shutil
import time
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq
import pytest
from msgspec.structs import replace

from condorlake import repair, run
from condorlake.config import Attributes, Source
from condorlake.lake import parts, upkeep
from condorlake.lake.store import Lake
from condorlake.sources.harvest import Request
from condorlake.sources.lakes import other
from tests.helpers import (
    FIXTURES,
    T0,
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
    write,
)
from tests.lake.access_points import AccessPoint, settings_of_centre


@pytest.fixture
def ap(tmp_path):
    return AccessPoint(tmp_path, "ap1")


def take(*points, **more):
    """A harvest at the centre, without a load. Gives its outcome."""
    settings = settings_of_centre(points, **more)
    return run.harvest_only(Path("data").resolve(), settings, Request.configured("ingest", settings))


def stored(table):
    lake = Lake(Path("data/lake"))
    files = (lake.root / part.file for part in lake.read().state.parts if part.table == table)
    return [text for file in files for text in pq.read_table(file)["text"].to_pylist()]


def night(*points, status=0):
    Path("condorlake.toml").write_text(
        'timezone = "UTC"\n' + "".join(f'[[source]]\npath = "{p.copy}"\n' for p in points)
    )
    return cli("ingest", status=status)


def test_no_load_makes_only_a_lake_and_its_data_folder_or_lake_is_a_source(tmp_path):
    write(tmp_path / "in", {"history": finished(1), "job.log": life(1)})
    Path("ap.toml").write_text('machine = "ap1.example.org"\ntimezone = "UTC"')
    said = cli("ingest", "in", "--no-load", "--data", "ap", "--config", "ap.toml").stdout
    assert said == f"Read 1 ads, 3 events and 0 DAG runs from 2 new or changed files.\nLake:      {tmp_path}/ap/lake\n"
    assert [path.name for path in Path("ap").iterdir() if not path.name.startswith(".")] == ["lake"]
    [source] = cli_json("status", "--data", "ap", "--verify", "--section", "sources")
    assert (source["source"], source["error"]) == (f"{tmp_path}/in", None)
    assert "1 ads, 3 events" in cli("ingest", "ap/lake").stdout
    assert "0 ads, 0 events" in cli("ingest", "ap").stdout
    assert rows("data", "select cluster_id, total_seconds from jobs join job_delays using (cluster_id)") == [(1, 110)]
    assert rows("data", "select path, records from source_files order by 1") == [
        (f"ap1.example.org:{tmp_path}/in/history", 1),
        (f"ap1.example.org:{tmp_path}/in/job.log", 3),
    ]
    assert "own lake" in cli("ingest", "data/lake", status=3).stderr


def test_only_new_records_are_taken_after_a_compaction_a_redaction_and_a_restore(ap, monkeypatch):
    monkeypatch.setattr(upkeep, "COMPACT_AFTER_BATCHES", 2)
    monkeypatch.setattr(other, "_REMEMBERED_RUNS", 3)
    history = ""
    for job in range(1, 10):
        history += finished(job, Note="private")
        ap.report({"history": history})
        if job == 2:
            shutil.copytree(ap.data, "backup")
        if job == 5:
            repair.redact(ap.data, replace(ap.settings, attributes=Attributes(drop=("Note",))))
            ap.send()
        if job % 3 != 1:
            take(ap)
            assert len(stored("ads")) == job

    shutil.rmtree(ap.data)
    shutil.copytree("backup", ap.data)
    ap.send()
    assert not take(ap).batch.parts
    # The restored lake reads the same file again, in other pieces, and uses its batch numbers again.
    ap.report({"history": history + finished(10), "other/history": finished(11)})
    take(ap)
    assert not take(ap).batch.parts
    night(ap)
    assert rows("data", "select cluster_id from jobs order by 1") == [(job,) for job in range(1, 12)]


def test_a_lake_inside_a_source_folder_is_not_passed_over_in_silence(ap):
    ap.report({"history": finished(1)})
    assert f"{ap.copy}: a lake inside a source folder" in cli("ingest", ap.copy.parent).stderr


def test_a_warehouse_that_is_left_on_an_access_point_does_not_keep_its_lake_from_being_merged(ap):
    ap.harvest({"history": finished(1)})
    repair.rebuild(ap.data, ap.settings)
    for job in range(2, 34):
        ap.harvest({f"history.{job}": finished(job)})
    assert len(list(ap.data.glob("lake/*/*.parquet"))) < 5 and len(Lake(ap.data / "lake").batches()) < 10
    ingest(ap.data, ap.folder)
    assert one(ap.data, "select count(*) from job_ads") == 33


def test_old_files_are_not_opened_again(ap):
    ap.report({"history": finished(1)})
    take(ap)
    [old] = ap.copy.glob("ads/*")
    ap.report({"history": finished(1) + finished(2)})
    old.write_text("damaged")
    assert take(ap).failures == [] and len(stored("ads")) == 2


@pytest.mark.parametrize("late", ["ads/", "manifests/", "FORMAT", "cut short"])
def test_a_half_finished_copy_waits_and_is_named(ap, tmp_path, late):
    second = AccessPoint(tmp_path, "ap2")
    second.report({"history": finished(1, schedd="ap2")})
    ap.harvest({"history": finished(1), "job.log": life(1)})
    ap.send(lambda file: not str(file).startswith(late))
    if late == "cut short":
        next(ap.copy.glob("events/*")).write_bytes(b"PAR1")
    [failure] = take(ap, second).failures
    assert failure.startswith(f"{ap.copy}: this lake is incomplete") and late.replace("cut short", "events/") in failure
    assert (len(stored("ads")), stored("events")) == (1, [])
    ap.send()
    assert take(ap, second).failures == []
    assert (len(stored("ads")), len(stored("events"))) == (2, 3)
    assert Lake(Path("data/lake")).read().state.open_issues() == []


def test_a_lake_that_is_no_longer_mounted_is_not_an_empty_folder(ap):
    ap.report({"history": finished(1)})
    take(ap)
    shutil.rmtree(ap.copy)
    ap.copy.mkdir()
    assert "FORMAT is missing" in take(ap).failures[0]


def test_an_access_point_that_stops_reporting_is_stale(ap, tmp_path):
    second = AccessPoint(tmp_path, "ap2")
    second.report({"history": finished(1, schedd="ap2")})
    with mock.patch("time.time", return_value=time.time() - 50 * 3600):
        ap.report({"history": finished(1)})
    night(ap, second)
    assert rows("data", "select source from source_health where is_stale order by 1") == [
        (str(ap.copy),),
        (f"ap1:{ap.home}",),
    ]
    assert f"{ap.copy}: stale" in cli("status", status=1).stderr
    [detail] = [row["detail"] for row in cli_json("attention") if row["what"] == "Source is stale"]
    assert "ap1" in detail and "ap2" not in detail and detail.endswith("last read 50 h ago")
    ap.report()
    night(ap, second)
    cli("status")


def test_its_own_problems_show_at_the_centre_for_as_long_as_they_last(ap):
    def lasting():
        return rows("data", "select code, path from ingest_issues where resolved_at is null order by 1")

    sound = ap.settings
    ap.settings = replace(sound, sources=(*sound.sources, Source("/no/such/history")))
    ap.report({"history": finished(1) + "junk\n" + finished(2), "history.1.gz": b"\x1f\x8b broken"})
    assert "ap1:/no/such/history: No such file" in night(ap, status=3).stderr
    expected = [
        ("file_unreadable", f"ap1:{ap.home}/history.1.gz"),
        ("record_unreadable", f"ap1:{ap.home}/history"),
        ("source_failed", "ap1:/no/such/history"),
        ("source_failed", f"ap1:{ap.home}"),
    ]
    assert sorted(lasting()) == sorted(expected)
    # While its lake cannot be read, nothing is known to have ended.
    (ap.copy / "FORMAT").unlink()
    night(ap, status=3)
    assert sorted(lasting()) == sorted([*expected, ("source_failed", str(ap.copy))])

    ap.settings = sound
    (ap.folder / "history.1.gz").unlink()
    ap.report()
    night(ap)
    assert lasting() == [expected[1]]


def test_the_centres_masks_apply_and_the_access_points_zone_holds(ap):
    ap.settings = replace(ap.settings, timezone="America/Chicago")
    held = event(12, 1, 20, "Job was held.", "\tPrivate = 7")
    ap.report({"history": finished(1, Private="x", Other="y"), "job.log": submit(1, 0) + held})
    settings = settings_of_centre([ap], attributes=Attributes(drop=("Private",)))
    ingest("data", ap.copy, settings=settings)
    assert "Private" not in stored("ads")[0] and "Other" in stored("ads")[0] and "= 7" not in stored("events")[1]
    assert one("data", "select epoch(min(event_at)) from events") == T0 + 6 * 3600

    ap.settings = replace(ap.settings, timezone="Europe/Berlin")
    ap.report()
    ingest("data", ap.copy, settings=settings)
    assert one("data", "select epoch(min(event_at)), count(*) from events") == (T0 - 3600, 2)


def test_a_job_that_the_centre_also_reads_itself_is_one_job(ap, tmp_path):
    files = {"history": finished(1), "job.log": life(1), "queue": queued(2)}
    ap.report(files)
    ingest("alone", write(tmp_path / "in", files))
    ingest("data", tmp_path / "in", ap.copy)
    relations = ["jobs", "job_attempts", "queue"]
    assert contents("data", relations) == contents("alone", relations)
    assert one("data", "select count(*) from events") == 3


def test_the_output_of_a_job_that_was_found_from_its_log_stays_with_it(ap, tmp_path):
    first = AccessPoint(tmp_path, "ap0")  # so that the streams get other numbers here
    first.report({"history": finished(7, schedd="ap0")})
    ap.report(
        {"job.log": life(1, code=1), "job.sub": "log = job.log\nerror = job.err\nqueue", "job.err": "no such table"}
    )
    ingest("data", first.copy, ap.copy)
    assert "no such table" in one("data", "select evidence from job_diagnoses where cluster_id = 1")


def test_two_lakes_of_one_host_name_stay_apart_and_a_moved_lake_keeps_its_name(ap, tmp_path):
    twin = AccessPoint(tmp_path, "twin")
    twin.settings = ap.settings
    ap.report({"job.log": life(1)})
    twin.report({"job.log": life(2)})
    take(ap, twin)
    twin.copy = twin.copy.rename(tmp_path / "elsewhere")
    assert not take(twin).batch.parts
    assert [own.path for own in Lake(Path("data/lake")).read().state.streams] == [
        f"ap1:{ap.home}/job.log",
        f"ap1-2:{ap.home}/job.log",
    ]


def test_records_do_not_go_round_between_two_lakes(ap, tmp_path):
    ap.report({"job.log": life(1)})
    ap.settings = replace(ap.settings, sources=(*ap.settings.sources, Source(str(tmp_path / "data/lake"))))
    for _ in range(3):
        take(ap)
        ap.report()
    assert len(stored("events")) == sum(part.rows for part in Lake(ap.copy).read().state.parts) == 3


def test_a_lake_may_pass_on_what_it_has_taken_also_under_the_same_host_name(ap):
    ap.report({"job.log": life(1)})
    for data, source in (("middle", ap.copy), ("top", Path("middle/lake").resolve())):
        ingest(data, source, settings=ap.settings)
    assert one("top", "select (select count(*) from events), path from source_files") == (3, f"ap1:{ap.home}/job.log")


def test_what_the_centre_gives_up_is_taken_again(ap):
    ap.report({"history": finished(1), "job.log": life(1)})
    ingest("data", ap.copy)
    next(Path("data/lake").glob("events/*")).unlink()
    repair.rebuild(Path("data").resolve(), settings_of_centre([ap]), skip_damaged=True)
    ingest("data", ap.copy)
    assert one("data", "select (select count(*) from jobs), count(*) from events") == (1, 3)


@pytest.mark.parametrize("name", ["lake-format-1", "lake-format-2"])
def test_a_lake_of_an_earlier_release_is_taken_and_left_as_it_is(tmp_path, name):
    old = shutil.copytree(FIXTURES / name, tmp_path / "ap7/data/lake")
    before = {path: parts.digest(path) for path in old.rglob("*") if path.is_file()}
    ingest("data", old)
    assert {path: parts.digest(path) for path in old.rglob("*") if path.is_file()} == before
    assert one("data", "select bool_and(starts_with(path, 'ap7:/')) from source_files")
    repair.rebuild(old.parent, settings_of_centre([]))
    counts = "select (select count(*) from jobs), (select count(*) from events), (select count(*) from dag_runs)"
    assert one("data", counts) == one(old.parent, counts) and min(one("data", counts)) > 0
