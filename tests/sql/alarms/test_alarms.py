"""Each alarm on the input that should raise it, and on the nearest that should not."""

import time

import msgspec
import pytest

from condorlake.config import Alerts
from tests import pool_generator
from tests.databases import database
from tests.helpers import FIXTURES, T0, UTC, ad, dicts, finished, ingest, one, queued, rows, slot, write

HOUR, DAY = 3600, 86400
MORNING = FIXTURES / "faults" / "morning"


def alarms(db):
    return dicts(db, "from attention where urgency < 3 order by kind, what, detail")


def told(db):
    return [(row["urgency"], row["kind"], row["what"]) for row in alarms(db)]


def ran(cluster, count, host, site="A", code=0, seconds=600, ended=T0, first=0, **more):
    """Jobs that ran one after another on a host, up to `ended`."""
    placed = {
        "LastRemoteHost": f"slot1@{host}",
        "MachineAttrGLIDEIN_Site0": site,
        "Cmd": "/bin/a",
        "QDate": T0 - 9 * DAY,
    }
    return "".join(
        finished(
            cluster, first + n, ExitCode=code, JobStartDate=ended - n - seconds, CompletionDate=ended - n,
            RemoteWallClockTime=seconds, **placed | more,
        )
        for n in range(count)
    )  # fmt: skip


def spread(cluster, site, code=0, each=5, **more):
    """A cluster's jobs on the four hosts of a site."""
    first = ord(site) * 1000
    return "".join(ran(cluster, each, f"{site}{n}", site, code, first=first + 100 * n, **more) for n in range(4))


def test_dead_pool():
    with database(MORNING / "dead-pool") as db:
        [row] = alarms(db)
        assert (row["urgency"], row["kind"], row["how_many"], len(rows(db, row["query"]))) == (1, "stalled", 200, 200)


def test_black_hole_eats_a_cluster():
    with database(MORNING / "black-hole-eats-a-cluster") as db:
        [row] = alarms(db)
        assert (row["urgency"], row["kind"], row["what"]) == (1, "black_hole", "Black hole: e3.example.edu")
        assert rows(db, f"select cluster_id, count(*) from ({row['query']}) group by 1") == [(2, 50)]
        assert rows(db, "select execute_host from host_health where is_black_hole") == [("e3.example.edu",)]


def test_wrong_owner_blamed():
    with database(MORNING / "wrong-owner-blamed") as db:
        assert [(row["detail"], len(rows(db, row["query"]))) for row in alarms(db)] == [
            ("alice, bigmem: asks for too much memory", 3),
            ("bob, disk1, disk2: asks for too much disk", 4),
        ]


def test_a_good_past_hides_no_black_hole_and_a_bad_past_makes_none(load):
    past = ran(1, 900, "hole", ended=T0 - 2 * DAY) + ran(
        1, 50, "mended", code=1, seconds=3, ended=T0 - 2 * DAY, first=900
    )
    night = spread(2, "A") + ran(2, 8, "hole", code=1) + ran(2, 8, "mended", first=8)
    assert told(load(history=past + night)) == [(1, "black_hole", "Black hole: hole")]


def test_good_hours_hide_no_black_hole(load):
    hole = ran(1, 200, "hole", ended=T0 - 9 * HOUR) + ran(1, 12, "hole", code=1, first=200)
    others = spread(1, "A") + spread(1, "B") + ran(1, 1, "B0", "B", 1, first=300)
    assert told(load(history=hole + others)) == [(1, "black_hole", "Black hole: hole")]


def test_jobs_from_before_a_host_went_bad_do_not_hide_it_by_ending_well(load):
    quick = "".join(ran(2 + n, 1, "bad", code=1, seconds=5, ended=T0 - 600 * n) for n in range(12))
    long = "".join(ran(20 + n, 3, "bad", seconds=9 * HOUR, ended=T0 - 300 - 1200 * n) for n in range(6))
    others = spread(1, "A", Cmd="/bin/other")
    assert told(load(history=quick + long + others)) == [(1, "black_hole", "Black hole: bad")]


def test_a_queue_dated_next_year_displaces_no_other(load):
    files = {"right": queued(1, JobStatus=2), "wrong": queued(2, ServerTime=int(time.time()) + 365 * DAY)}
    db = load(files)
    assert rows(db, "select cluster_id from queue") == [(1,)] and one(db, "select count(*) from queue_snapshots") == 2
    assert rows(load(wrong=files["wrong"]), "select cluster_id from queue") == [(2,)]


def test_a_failing_site_is_not_told_as_its_hosts_or_its_owners(load):
    history = "".join(
        spread(cluster, site, int(site == "B"), each=12, seconds=5, Owner=f"user{cluster}")
        for cluster in (1, 2, 3)
        for site in "AB"
    )
    db = load(history=history)
    [row] = alarms(db)
    assert (row["urgency"], row["what"], len(rows(db, row["query"]))) == (1, "Jobs are failing at site B", 144)


def test_a_broken_workflow_is_not_told_as_its_sites_and_its_name_stays_text(load):
    name = "x'); drop table internal.state; --"
    broken = {"code": 1, "each": 15, "seconds": 2, "JobBatchName": name, "Owner": "bob"}
    db = load(history="".join(spread(1, site) + spread(2, site, **broken) for site in "AB"))
    [row] = alarms(db)
    assert (row["what"], len(rows(db, row["query"]))) == (f"Jobs are failing in {name} of bob", 120)
    for owner, count in (("bob", 1), ("ann", 0)):
        db.execute(f"set variable owner = '{owner}'")
        assert len(alarms(db)) == count


def test_a_broken_workflow_lists_none_of_its_jobs_that_a_failing_site_is_blamed_for(load):
    sound = (spread(n, site, int(site == "B"), each=12, seconds=5, Owner=f"user{n}") for n in (1, 2) for site in "ABC")
    broken = (spread(3, site, 1, each=15, seconds=2, JobBatchName="fit", Owner="bob") for site in "ABC")
    db = load(history="".join([*sound, *broken]))
    assert {
        row["what"]: rows(db, f"select site, count(*) from ({row['query']}) group by 1 order by 1")
        for row in alarms(db)
    } == {"Jobs are failing at site B": [("B", 48 + 48 + 60)], "Jobs are failing in fit of bob": [("A", 60), ("C", 60)]}


def test_a_night_on_which_everything_failed_is_one_row_with_no_past(load):
    history = "".join(spread(n, site, 1, seconds=4, Owner=f"user{n}") for n in range(1, 6) for site in "ABC")
    [row] = alarms(load(history=history))
    assert (row["urgency"], row["kind"], row["how_many"]) == (1, "outage", 300)


@pytest.mark.parametrize(("failed_before", "expected"), [(0, [2]), (10, [])])
def test_a_third_failing_is_for_today_unless_it_is_usual(load, failed_before, expected):
    past = spread(1, "A", each=20, ended=T0 - 3 * DAY) + spread(2, "A", 1, failed_before, ended=T0 - 3 * DAY)
    db = load(history=past + spread(3, "A", each=20) + spread(4, "A", 1, 10))
    assert [row["urgency"] for row in alarms(db)] == expected


def test_a_job_from_next_year_is_noted_and_moves_nothing(load):
    db = load(history=spread(1, "A", 1) + ran(2, 1, "A0", ended=int(time.time()) + 365 * DAY))
    assert [row["how_many"] for row in alarms(db)] == [20]
    assert one(db, "select last_night from nightly_changes where dimension = 'pool' and measure = 'jobs'") == 20
    assert "dated after they were read: 1" in one(db, "select reason from ingest_issues")


def test_only_unintended_holds_are_alarms(load):
    codes = enumerate((1, 13, 15, 16), 1)
    db = load(queue="".join(queued(n, p, JobStatus=5, HoldReasonCode=code) for n, code in codes for p in range(12)))
    [row] = dicts(db, "from attention")
    assert (row["urgency"], row["what"], len(rows(db, row["query"]))) == (2, "Jobs held: input transfer failed", 12)


def test_a_running_dagman_hides_no_stall_and_the_hours_are_a_setting(load):
    files = {
        "history": ran(1, 1, "n1", ended=T0 - 6 * HOUR),
        "queue": queued(2) + queued(3, JobStatus=2, JobUniverse=7),
    }
    assert told(load(files)) == [(1, "stalled", "Jobs wait and none runs")]
    assert told(load(files, msgspec.structs.replace(UTC, alerts=Alerts(stalled_hours=8)))) == []


def test_a_failed_dag_whose_files_were_not_read(load):
    def dagman(cluster, code, **more):
        own = {"Cmd": "/usr/bin/condor_dagman", "JobUniverse": 7, "JobBatchName": f"run.dag+{cluster}"}
        return ran(cluster, 1, "ap", code=code, **own | more)

    calm = dagman(1, 0) + dagman(2, 1, ended=T0 - 2 * DAY) + dagman(3, 1, DAGManJobId=1)
    assert told(load(history=calm)) == []
    db = load(history=calm + dagman(4, 1))
    [row] = alarms(db)
    assert (row["urgency"], row["kind"], row["detail"].partition(".dag+4")[0]) == (2, "dag", "run")
    assert [job["cluster_id"] for job in dicts(db, row["query"])] == [4]


def test_starved_users_and_groups(load):
    def waits(cluster, owner, group):
        return queued(cluster, Owner=owner, AcctGroup=group, QDate=T0 - 2 * DAY)

    running = queued(9, Owner="ann", AcctGroup="fed", JobStatus=2, JobStartDate=T0)
    db = load(
        queue=running + waits(1, "ann", "fed") + waits(2, "bob", "fed") + waits(3, "cy", "dry") + waits(4, "di", "dry")
    )
    assert [(row["urgency"], row["what"], len(rows(db, row["query"]))) for row in alarms(db)] == [
        (2, "Group dry gets no slots", 2),
        (2, "bob of group fed gets no slots", 1),
    ]
    db.execute("set variable owner = 'bob'")
    assert told(db) == [(2, "starved", "bob of group fed gets no slots")]


@pytest.mark.parametrize(("left", "expected"), [(4, ["no_machines"]), (5, [])])
def test_under_half_of_the_machines(load, left, expected):
    before = "".join(slot(f"slot1@n{n}", Cpus=4) for n in range(10))
    after = "".join(
        ad(MyType="Machine", Name=f"slot1@n{n}", Cpus=4, LastHeardFrom=T0 + DAY) + "\n" for n in range(left)
    )
    assert [row["kind"] for row in alarms(load(before=before, after=after))] == expected


def test_a_history_that_ends_in_mid_record_is_an_alarm_unless_it_is_being_written(tmp_path):
    cut = (finished(1) + finished(2))[:-120]
    ingest("fresh", write(tmp_path / "a", {"history": cut}))
    ingest("old", write(tmp_path / "b", {"history": cut}, modified=T0))
    assert told("fresh") == []
    [row] = alarms("old")
    assert (row["urgency"], row["kind"], len(rows("old", row["query"]))) == (1, "harvest", 1)


@pytest.mark.parametrize("faults", [[], ["stalled"], [fault for fault in pool_generator.FAULTS if fault != "stalled"]])
def test_a_made_up_pool_has_a_row_for_each_planted_fault_and_no_other(tmp_path, faults):
    places = pool_generator.generate(tmp_path / "pool", seed=7, days=3, faults=faults)
    with database(tmp_path / "pool") as db:
        assert pool_generator.compare(places, alarms(db)) == ([], [])
