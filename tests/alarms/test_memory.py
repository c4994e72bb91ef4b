"""Alarms are new once, continue and end, and leave incidents with the times of the jobs that they hit."""

import shutil
import time
from pathlib import Path

import pytest

from condorlake import data_folder, run
from condorlake.reports.morning import facts
from condorlake.sources.files.discover import Place
from tests.alarms.days import RUN_SECONDS, Pool
from tests.databases import HOUR, at
from tests.helpers import FIXTURES, T0, UTC, cli, cli_json, contents, one, queued, rows, write
from tests.morning import metrics, opening

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("alarm_memory")]

INCIDENTS = "select kind, began_at, ended_at, jobs, owners, round(lost_core_hours, 6) from incidents order by began_at"
NIGHTS = range(24, 217, 24)


def changes(*arguments):
    return [(row["kind"], row["state"]) for row in cli_json("attention", "--new", *arguments) if row["urgency"] < 3]


def held(count, hour=1):
    ad = {"JobStatus": 5, "HoldReasonCode": 13, "EnteredCurrentStatus": T0, "ServerTime": T0 + hour * HOUR}
    return write(Path("in"), {"queue": "".join(queued(job, **ad) for job in range(1, count + 1))})


@pytest.fixture(scope="module")
def pool():
    pool = Pool(hours=NIGHTS[-1] + 1)
    pool.fail("black hole", 33, 61, host="n3")
    pool.fail("outage over a night", 115, 125)
    pool.fail("outage by day", 151, 158)
    pool.stall(180, 203)
    return pool


@pytest.fixture(scope="module")
def nightly(pool, tmp_path_factory):
    """The data folder, and what was news each night."""
    data, news = tmp_path_factory.mktemp("nightly") / "data", {}
    for hour in NIGHTS:
        pool.ingest(hour, data)
        news[hour] = changes("--data", data)
    return data, news


@pytest.fixture(scope="module")
def true_incidents(pool):
    last_end = max(job.started for job in pool.jobs if job.started < 180 * HOUR) + RUN_SECONDS
    failures = zip(
        ("black_hole", "outage", "outage"), ("black hole", "outage over a night", "outage by day"), strict=True
    )
    return [(kind, *pool.incident(fault)) for kind, fault in failures] + [
        ("stalled", at(last_end), at(203 * HOUR), 23 * 12, 4, None)
    ]


def test_each_fault_is_new_once_and_ends_once(nightly):
    data, news = nightly
    assert {hour: own for hour, own in news.items() if own} == {
        48: [("black_hole", "new")],
        96: [("black_hole", "ended")],
        120: [("outage", "new")],
        144: [("outage", "ended")],
        168: [("failure_rate", "new")],  # the outage that no run saw
        192: [("stalled", "new"), ("failure_rate", "ended")],
        216: [("stalled", "ended")],
    }
    assert rows(data, "select state from alarm_history where kind = 'black_hole' order by seen_at") == [
        ("new",),
        ("continuing",),
    ]


def test_incidents_have_the_times_of_their_jobs(nightly, true_incidents):
    assert rows(nightly[0], INCIDENTS) == true_incidents


def test_frequent_runs_give_the_same_incidents(pool, nightly, true_incidents):
    for hour in (30, 37, 39, 44, 60, 70, 84, 90, 114, 117, 124, 126, 140, 153, 156, 159, 170, 183, 188, 202, 204):
        pool.ingest(hour)
    assert rows("data", INCIDENTS) == true_incidents
    ids = "select alarm_id from incidents order by began_at"
    assert rows("data", ids) == rows(nightly[0], ids)


def test_incidents_are_narrowed_and_worded(nightly):
    def kinds(*arguments):
        return [
            row["kind"] for row in cli_json("incidents", "--section", "incidents", "--data", nightly[0], *arguments)
        ]

    assert kinds("--since", at(60 * HOUR).isoformat(), "--until", at(116 * HOUR).isoformat()) == [
        "outage",
        "black_hole",
    ]
    assert len(kinds("--owner", "ann", "--schedd", "ap1")) == 4
    assert kinds("--owner", "nobody") == kinds("--schedd", "ap2") == kinds("--dag", "x.dag") == []
    said = " ".join(cli("incidents", "--data", nightly[0]).stdout.split())
    assert (
        "From 2026-03-06 07:00 to 2026-03-06 16:55. It hit 120 jobs of ann, bob, cy, dee. Core-hours lost: 0.33."
        in said
    )


@pytest.mark.parametrize(
    ("hour", "urgent"),
    [(20, []), (55, ["black_hole"]), (117, ["outage"]), (183, []), (189, ["stalled"]), (202, ["stalled"]), (205, [])],
)
def test_any_moment_is_judged(nightly, hour, urgent):
    moment = ["--until", at(hour * HOUR).isoformat(), "--data", nightly[0]]
    assert [row["kind"] for row in cli_json("attention", *moment) if row["urgency"] == 1] == urgent
    assert "too old" not in cli("attention", "--check", *moment, status=int(bool(urgent))).stdout


def test_a_stall_between_snapshots_is_on_the_page_with_its_jobs(pool, nightly):
    moment = ["--until", at(189 * HOUR).isoformat(), "--data", nightly[0]]
    cli("report", "--output", "then.html", *moment)
    assert "Jobs wait and none runs (108)" in opening("then.html")  # twelve an hour, for nine hours
    [stall] = [row for row in cli_json("attention", *moment) if row["kind"] == "stalled"]
    waiting = {job.cluster for job in pool.jobs if job.submitted <= 189 * HOUR < job.started}
    assert {row["cluster_id"] for row in cli_json("sql", stall["query"], "--data", nightly[0])} == waiting


def test_a_moment_before_the_data_is_not_calm(nightly):
    assert "nothing to judge" in cli("attention", "--until", "2020-01-01", "--data", nightly[0]).stdout
    assert "not a time" in cli("attention", "--until", "noonish", "--data", nightly[0], status=2).stderr


def test_a_rebuild_from_the_lake_alone_keeps_the_past(nightly):
    shutil.copytree(nightly[0] / "lake", "data/lake")
    cli("rebuild")
    relations = ["alarm_history", "incidents"]
    assert contents("data", relations) == contents(nightly[0], relations)


def test_what_is_worse_and_what_is_over():
    seen = []
    for hour, count in enumerate((3, 12, 20, 24, 4, 12), 1):
        cli("ingest", held(count, hour))
        seen.append(one("data", "select state from attention where kind = 'held'"))
    assert seen == ["new", "worse", "continuing", "worse", "continuing", "worse"]
    # At urgency 3 it was no incident, so there were two.
    assert rows("data", "select jobs, ended_at from incidents order by jobs desc") == [(24, at(5 * HOUR)), (12, None)]
    assert one("data", "select count(distinct first_seen_at) from attention where kind = 'held'") == 1
    assert "Worse. Since 2026-03-01" in cli("attention", "--new").stdout
    cli("ingest", "in")  # nothing is new
    assert cli("attention", "--new").stdout == "" and "Continuing" in cli("attention").stdout


def test_an_outage_is_not_over_merely_because_nothing_starts():
    pool = Pool(hours=12)
    pool.fail("outage", 8, 12)
    pool.ingest(13)
    later = {"JobStatus": 5, "HoldReasonCode": 1, "ServerTime": T0 + 48 * HOUR}
    cli("ingest", write(Path("in"), {"queue": queued(998, **later) + queued(999, **later)}))
    assert changes() == [] and rows("data", "select kind, ended_at from incidents") == [("outage", None)]


def test_an_outage_does_not_end_the_alarm_of_the_owner_whom_it_hit_first():
    pool = Pool(hours=18)
    pool.fail("outage", 8, 18)
    for job in pool.jobs:
        job.owner = "ann" if job.fault and job.started < 12 * HOUR else job.owner
    pool.ingest(12)
    assert changes() == [("failure_rate", "new")]
    pool.ingest(17)
    assert changes() == [("outage", "new")]


def test_the_journal_of_release_1_2_is_read():
    cli("ingest", held(12))
    for folder in ("alarms", "silences"):
        shutil.rmtree(f"data/lake/{folder}", ignore_errors=True)
        shutil.copytree(FIXTURES / "journal" / folder, f"data/lake/{folder}")
    cli("rebuild")
    assert rows("data", "select kind, jobs from incidents order by kind") == [("delivery", None), ("held", 12)]
    assert one("data", "select count(*) from ingest_issues where code = 'delivery_failed'") == 1
    assert [row["reason"] for row in cli_json("silence", "--list")] == ["ann knows"]


def test_the_rules_run_once_in_a_run(monkeypatch):
    ran, add_rule = [], facts._add_rule
    monkeypatch.setattr(facts, "_add_rule", lambda db, rule: (ran.append(rule.name), add_rule(db, rule)))
    run.run(Path("data").resolve(), UTC, run.Request("nightly", (Place(str(held(12).resolve())),)))
    assert ran.count("held_jobs_alarm") == 1 and "Jobs held" in opening()


def test_a_silence_holds_at_once_and_ends(pool):
    pool.ingest(48)
    [alarm_id] = [row["alarm_id"] for row in cli_json("attention") if row["kind"] == "black_hole"]
    urgent, in_view = 'alarms{kind="black_hole",urgency="1"}', "select silenced_until from attention where alarm_id = ?"
    cli("attention", "--check", status=1)

    assert "Black hole: n3" in cli("silence", alarm_id, "--for", "7d", "--reason", "disk ordered \x1b[2J").stdout
    said = cli("attention", "--check").stdout
    assert "SILENCED" in said and "Black hole: n3" in said and "disk ordered" in said and "\x1b" not in said
    assert "Nothing needs attention" not in said and cli_json("attention")[-1]["alarm_id"] == alarm_id
    assert one("data", in_view, alarm_id) and (metrics()[urgent], metrics()["silenced_alarms"]) == (0, 1)
    assert alarm_id in cli("silence", "--list").stdout
    pool.ingest(50)
    cli("rebuild")
    assert one("data", in_view, alarm_id) and one("data", "select count(*) from incidents") == 1

    with data_folder.locked(Path("data"), UTC):  # as while a run is at work
        assert "until the next run" in cli("silence", alarm_id, "--end").stderr
    cli("attention", "--check", status=1)
    assert cli_json("silence", "--list") == []
    assert "not silenced" in cli("silence", alarm_id, "--end", status=2).stderr


def test_a_silence_runs_out(pool, monkeypatch):
    pool.ingest(48)
    [alarm_id] = [row["alarm_id"] for row in cli_json("attention") if row["kind"] == "black_hole"]
    two_hours_ago = time.time() - 2 * HOUR
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: two_hours_ago)
        cli("silence", alarm_id, "--for", "1h", "--reason", "a reboot")
    cli("attention", "--check", status=1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["held-0", "--for", "7d", "--reason", "x"], "no alarm has the id"),
        (["held-0", "--for", "soon", "--reason", "x"], "not a length of time"),
        (["held-0", "--for", "7d"], "--reason"),
        (["--end"], "ALARM_ID"),
        (["held-0", "--list"], "--list alone"),
    ],
)
def test_a_silence_that_makes_no_sense_is_refused(nightly, arguments, words):
    assert words in cli("silence", *arguments, "--data", nightly[0], status=2).stderr


def test_a_damaged_journal_is_told_and_kept():
    cli("ingest", held(12))
    [day] = Path("data/lake/alarms").iterdir()
    day.write_text("[{")
    assert str(day) in cli("ingest", held(13, hour=2)).stderr
    assert one("data", "select count(*) from ingest_issues where code = 'journal_unreadable'") == 1
    assert [file.read_text() for file in Path("data/lake/set-aside").iterdir()] == ["[{"]


def test_redact_masks_the_journal():
    cli("ingest", held(12))
    [day] = Path("data/lake/alarms").iterdir()
    day.write_text(day.read_text().replace("Jobs held", "password=hunter2xyz"))  # as if a mask had missed it then
    cli("redact")
    assert "hunter2xyz" not in day.read_text() + str(rows("data", "from alarm_history"))
