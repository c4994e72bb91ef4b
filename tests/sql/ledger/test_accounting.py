import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from pytest import approx

from condorlake.cli.options import moment
from condorlake.config import Column, Settings, Warehouse
from tests.helpers import (
    FIXTURES,
    T0,
    ad,
    cli,
    cli_json,
    epoch,
    event,
    execute,
    finished,
    ingest,
    life,
    one,
    queued,
    rows,
    slot,
    submit,
    write,
)

HOUR = 3600


def ran(cluster, start=0, hours=1, **more):
    times = {"JobStartDate": T0 + start, "JobCurrentStartDate": T0 + start, "CompletionDate": T0 + start + hours * HOUR}
    return finished(cluster, JobUniverse=5, NumJobStarts=1, RemoteWallClockTime=hours * HOUR, **times | more)


def test_an_eviction_after_the_end_changes_nothing(load):
    db = load(log=life(1, run=HOUR) + event(4, 1, 2 * HOUR, "Job was evicted.", "\t(0) CPU times"))
    assert rows(db, "select outcome, slot_seconds from job_attempts") == [("succeeded", HOUR)]


def test_a_refused_claim_is_no_attempt(load):
    ends = [(0, 50, {"VacateReasonCode": 1013}), (50, 50, {"VacateReasonCode": 1006}), (60, 90, {"ExitCode": 0})]
    db = load(epochs="".join(epoch(1, at + 1, start, end, **how) for at, (start, end, how) in enumerate(ends)))
    assert rows(db, "select attempt, outcome from job_attempts order by 1") == [(1, "evicted"), (3, "succeeded")]


@pytest.mark.parametrize("code", [1026, 1034, 1036])
def test_a_refused_claim_does_not_inherit_the_exit_of_the_attempt_before(load, code):
    """As HTCondor 25.14 writes it: a refusal leaves LastVacateTime and the signal as they were."""
    vacated = {"LastVacateTime": T0 + 50, "ExitBySignal": True, "ExitSignal": 15}
    db = load(
        epochs=epoch(1, 1, 0, 50, VacateReasonCode=1022, **vacated)
        + epoch(1, 2, 52, 57, VacateReasonCode=code, **vacated)
        + epoch(1, 3, 60, 90, ExitCode=0, LastVacateTime=T0 + 50)
    )
    assert rows(db, "select attempt, outcome from job_attempts order by 1") == [(1, "evicted"), (3, "succeeded")]
    assert rows(db, "select exit_code, exit_signal from job_runs order by attempt") == [(None, None)] * 2 + [(0, None)]


@pytest.mark.parametrize("source", ["queue", "history"])
@pytest.mark.parametrize("epochs", ["", epoch(1, 1, 0, 50, VacateReasonCode=1022)], ids=["alone", "with epochs"])
def test_a_job_seen_after_a_refusal_has_its_hours_and_no_further_eviction(load, source, epochs):
    """It ran for 50 s, was evicted, and was then turned away after 5 s. In history, it was removed while idle."""
    facts = {"JobUniverse": 5, "JobStartDate": T0, "JobCurrentStartDate": T0 + 52, "NumJobStarts": 1}
    facts |= {"RemoteWallClockTime": 55, "LastRemoteWallClockTime": 5, "VacateReasonCode": 1034}
    removed = {"JobStatus": 3, "LastJobStatus": 1, "CompletionDate": 0, "EnteredCurrentStatus": T0 + 600}
    files = {source: queued(1, **facts) if source == "queue" else finished(1, **facts | removed)}
    db = load(**files | ({"epochs": epochs} if epochs else {}))
    attempts = rows(db, "select outcome, slot_seconds from job_attempts")
    assert attempts == ([("evicted", 50)] if epochs else [])
    assert one(db, "select sum(core_hours) * 3600 from usage_daily") == approx(55)


def test_a_log_and_a_snapshot_tell_one_running_attempt(load):
    snapshot = queued(1, JobStatus=2, JobCurrentStartDate=T0 + 600, RequestCpus=4, AcctGroup="g")
    db = load(log=submit(1, 0) + execute(1, 630), queue=snapshot)
    assert one(db, "select outcome, acct_group, core_hours from job_attempts") == ("running", "g", approx(4 * 50 / 60))


def test_an_impossible_cpu_time_is_unmeasured_and_noted(load):
    db = load(history=ran(1, RemoteUserCpu=1e9, MemoryUsage=5))
    assert one(db, "select unmeasured_core_hours, useful_core_hours from job_waste") == (1, 0)
    assert one(db, "select cpu_hours from usage_daily") is None


def test_a_forwarded_job_counts_once_and_a_scheduler_job_not_at_all(load):
    original = ran(1)
    copy = ran(7, schedd="ap2", SubmitterGlobalJobId=f"ap1#1.0#{T0}")
    db = load(history=original + copy + ran(2).replace("JobUniverse = 5", "JobUniverse = 7"))
    assert rows(db, "select schedd, core_hours from usage_daily") == [("ap2", 1)]
    assert one(db, "select count(*) from jobs") == 3


def test_a_day_ends_at_local_midnight_also_when_it_has_23_hours(load):
    db = load(history=ran(1, start=6 * 24 * HOUR, hours=48))  # from noon UTC on 7 March; clocks change on the 8th
    db.execute("set timezone = 'America/Chicago'")
    assert rows(db, "select day(day), core_hours from usage_daily order by 1") == [(7, 18), (8, 23), (9, 7)]


def test_usage_by_month_and_by_accounting_user(tmp_path):
    shared = {"Owner": "portal", "AcctGroup": "phys.hep", "ProjectName": "P1", "RequestCpus": 2}
    history = ran(1, start=-13 * HOUR, hours=3, AcctGroupUser="a.b", **shared) + ran(2, AccountingGroup="chem.cy")
    ingest("data", write(tmp_path / "in", {"history": history}))

    def usage(*options):
        found = cli_json("usage", "--section", "usage", "--timezone", "UTC", *options, env={"TZ": "UTC"})
        return [tuple(list(row.values())[:-4]) for row in found]

    assert usage() == [("chem", "cy", 1), ("phys.hep", "a.b", 6)]
    assert usage("--month", "2026-02", "--by", "project", "site") == [("P1", None, 2)]
    assert usage("--since", "2026-03", "--by", "day,user", "--owner", "a.b") == [("2026-03-01", "a.b", 4)]
    assert "total" in cli("usage").stdout and "No hours" in cli("usage", "--month", "2020-01").stdout
    for wrong in (
        ["--by", "colour"],
        ["--month", "11"],
        ["--month", "2026-13"],
        ["--month", "2026-02", "--since", "7d"],
    ):
        cli("usage", *wrong, status=2)


@pytest.mark.parametrize(("text", "days_ago"), [("today", 0), ("Yesterday", 1)])
def test_a_day_in_words_is_that_whole_day_in_the_zone(text, days_ago):
    zone = "Pacific/Auckland"
    start, end = moment(text, zone), moment(text, zone, is_end=True)
    assert start <= datetime.now(ZoneInfo(zone)) - timedelta(days_ago) <= end
    start, end = (at.astimezone(ZoneInfo(zone)) for at in (start, end))
    assert (start.hour, end.hour, end.date()) == (0, 23, start.date())


def test_every_saved_dump_is_a_sample(tmp_path):
    def dumps(at, free):
        size = {"PartitionableSlot": True, "TotalSlotCpus": 8, "Cpus": free}
        machines = "".join(slot(f"slot1@n1.{site}.org", at, **size) for site in "xy")
        shares = [
            {"Name": "<none>", "IsAccountingGroup": True},
            {"Name": "g", "IsAccountingGroup": True, "EffectiveQuota": 10.0, "Requested": 40.0},
            {"Name": "g.ann@x", "Priority": 500.0 + at, "WeightedResourcesUsed": 16.0 - 2 * free},
            {"Name": "g.gone@x", "WeightedResourcesUsed": 9.0, "LastUpdate": T0 - HOUR},
        ]
        prio = "".join(ad(**{"MyType": "Accounting", "LastUpdate": T0 + at} | own) + "\n" for own in shares)
        return write(tmp_path / "in", {"status": machines, "prio": prio})

    for at, free in ((0, 8), (900, 3)):
        ingest("data", dumps(at, free))
    assert rows("data", "select epoch(sampled_at) - ?, site, total, in_use from pool_samples order by all", T0) == [
        (0, "x.org", 8, 0), (0, "y.org", 8, 0), (900, "x.org", 8, 5), (900, "y.org", 8, 5),
    ]  # fmt: skip
    assert rows("data", "select name, priority, in_use from fair_share where not is_group order by sampled_at") == [
        ("g.ann@x", 500, 0),
        ("g.ann@x", 1400, 10),
    ]
    assert rows("data", "select distinct quota, requested from fair_share where name = 'g'") == [(10, 40)]


@pytest.mark.slow
def test_a_users_own_names_keep_their_meaning(tmp_path):
    views = write(tmp_path / "views", {"transfers.sql": "select 42 as mine", "usage_daily.sql": "select 43 as mine"})
    columns = {"project": Column("Cmd"), "acct_group": Column("RequestCpus", "integer")}
    settings = Settings(timezone="UTC", columns=columns, warehouse=Warehouse(views=str(views)))
    history = ran(1, Cmd="/bin/fit", ProjectName="P1", AcctGroup="g", RequestCpus=2)
    ingest("data", write(tmp_path / "in", {"history": history}), settings=settings)
    assert one("data", "select project, acct_group, t.mine, u.mine from jobs, transfers t, usage_daily u") == (
        "/bin/fit", 2, 42, 43,
    )  # fmt: skip
    [row] = cli_json("usage", "--section", "usage", "--by", "group", "project")
    assert (row["acct_group"], row["project"], row["core_hours"]) == ("g", "P1", 2)


def test_plugin_transfers_are_the_same_when_read_twice(tmp_path):
    folder = FIXTURES / "faults" / "jobs" / "epoch-holds"
    ingest("data", folder)
    before = json.dumps(rows("data", "select r::varchar from transfers r order by 1"))
    ingest("data", write(tmp_path / "copy", {file.name: b"\n" + file.read_bytes() for file in folder.iterdir()}))
    assert json.dumps(rows("data", "select r::varchar from transfers r order by 1")) == before != "[]"


def test_a_placeholder_is_no_site(load):
    unnamed = {"MATCH_EXP_JOB_GLIDEIN_Site": "Unknown", "MATCH_EXP_JOBGLIDEIN_ResourceName": "Local Job"}
    db = load(history=ran(1, LastRemoteHost="slot1@n1.campus.edu", **unnamed))
    assert one(db, "select site from jobs") == "campus.edu"


def test_userprio_of_either_form_gives_the_same_shares(load):
    shares = [{"Name": "g", "IsAccountingGroup": True}, {"Name": "g.ann@x", "IsAccountingGroup": False}]
    shares = [own | {"AccumulatedUsage": 1.0, "Priority": 500.0 + at} for at, own in enumerate(shares)]
    flat = {f"{name}{number}": value for number, own in enumerate(shares, 1) for name, value in own.items()}
    for text in (ad(**flat, LastUpdate=T0), "\n".join(ad(**own, LastUpdate=T0) for own in shares)):
        db = load(prio=text.replace("\n", "\r\n"))
        assert rows(db, "select epoch(sampled_at), name, is_group, priority from fair_share order by 2") == [
            (T0, "g", True, 500),
            (T0, "g.ann@x", False, 501),
        ]
        assert rows(db, "from ingest_issues") == []


@pytest.mark.parametrize("dumps", ["abc c c cab abc", "c abc abc", "bc abc c ac", "a ab b"])
def test_appended_dumps_are_parted_though_machines_come_and_go(load, dumps):
    samples = enumerate(dumps.split())
    text = "".join(slot(f"slot1@{host}", 900 * at, Cpus=1) for at, hosts in samples for host in hosts)
    totals = rows(load(status=text), "select epoch(sampled_at) - ?, sum(total) from pool_samples group by 1", T0)
    assert sorted(totals) == [(900 * at, len(hosts)) for at, hosts in enumerate(dumps.split())]


def test_slots_heard_from_minutes_apart_stay_in_one_dump(load):
    dumps = [{"a": -290, "b": -150, "c": 0}, {"a": 610, "b": 750, "c": 900}]
    text = "".join(slot(f"slot1@{host}", at, Cpus=1) for dump in dumps for host, at in dump.items())
    totals = rows(load(status=text), "select epoch(sampled_at) - ?, sum(total) from pool_samples group by 1", T0)
    assert sorted(totals) == [(0, 3), (900, 3)]


@pytest.mark.parametrize("root", [[], ["<none>"]])
@pytest.mark.parametrize("dumps", ["b ab ab", "a ab b", "abc c cab"])
def test_appended_shares_are_parted_though_submitters_come_and_go(load, dumps, root):
    """Every dump also has the ad of someone who left long ago."""
    current = [(900 * at, name) for at, names in enumerate(dumps.split()) for name in [*names, *root, "gone"]]
    text = "".join(
        ad(MyType="Accounting", Name=name, Priority=500.0, LastUpdate=T0 + (-HOUR if name == "gone" else at)) + "\n"
        for at, name in current
    )
    found = rows(load(prio=text), "select epoch(sampled_at) - ?, name from fair_share", T0)
    assert sorted(found) == sorted(row for row in current if row[1] != "gone")
