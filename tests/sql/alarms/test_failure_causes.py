"""Whether failures are told as an outage, a host, a site, an owner or the pool, from made-up attempts."""

import re
from contextlib import contextmanager
from itertools import count

import pytest

from condorlake.warehouse.connection import narrow
from tests.databases import HOUR, at, warehouse_of
from tests.helpers import dicts, rows

OWNERS, HOSTS = ["ann", "bob", "cy", "di"], ["n0", "n1", "n2", "n3"]
RULES = ["outage_alarm", "past_outage_alarm", "black_hole_alarm", "failure_rate_alarm"]
POLICY = "The system macro SYSTEM_PERIODIC_REMOVE expression evaluated to TRUE"
_clusters = count(1)


def jobs(number, since, until, outcome="succeeded", owners=OWNERS, hosts=HOSTS, seconds=5, **more):
    """Lone jobs, each with its own script, that start at even steps between two hours. Hour 0 is now."""
    made = []
    for n in range(number):
        start, cluster = int(HOUR * (since + (until - since) * n / number)), next(_clusters)
        made.append(
            {"job": cluster, "schedd": "ap1", "cluster_id": cluster, "proc_id": 0, "is_estimate": False}
            | {"owner": owners[n % len(owners)], "execute_host": hosts[n // len(owners) % len(hosts)], "site": "A"}
            | {"workflow": f"run{cluster}.sh", "executable": f"run{cluster}.sh", "outcome": outcome}
            | {"started_at": at(start), "dated_at": at(start)}
            | {"ended_at": None if outcome == "running" else at(start + seconds)}
            | more
        )
    return made


def at_site(site):
    return {"site": site, "hosts": [f"{site}{n}" for n in range(4)]}


@contextmanager
def judged(attempts, until=None, **given):
    with warehouse_of(**given, attempts=attempts, newest_records=[{"newest_at": at(0)}]) as db:
        narrow(db, until=until)
        for shared in ("found_outages", "night_hosts"):
            db.execute(f"create temp table {shared} as from internal.{shared}")
        yield db, [row for rule in RULES for row in dicts(db, f"from internal.{rule}")]


def told(attempts, until=None, **given):
    """Each row's urgency, kind and subject, and how many attempts its query lists, which must be the row's own count."""
    with judged(attempts, until, **given) as (db, alarms):
        for row in alarms:
            row["listed"] = len(rows(db, row["query"]))
            assert row["detail"].startswith(f"{row['listed']} ")
        return sorted(
            (row["urgency"], row["kind"], re.sub(r" \d{10}$", "", row["subject"]), row["listed"]) for row in alarms
        )


GOOD_DAY = jobs(100, -24, -6)
OUTAGE = jobs(40, -6, 0, "failed")


def test_an_outage_stands_in_for_its_hosts_and_owners_and_says_when_it_began():
    assert told(GOOD_DAY + OUTAGE) == [(1, "outage", "pool", 40)]
    with judged(jobs(20, -80, -72) + jobs(90, -72, 0, "failed")) as (_, [row]):
        assert (row["began_at"], row["how_many"]) == (at(-72 * HOUR), 90)


@pytest.mark.parametrize(("started", "expected"), [(-0.1, "past outage"), (-0.005, "pool"), (-7, "pool")])
def test_only_a_later_job_that_has_run_for_a_while_ends_an_outage(started, expected):
    [row] = told(GOOD_DAY + OUTAGE + jobs(1, started, 0, "running"))
    assert row[2:] == (expected, 40)


def test_jobs_that_have_not_failed_yet_do_not_hide_an_outage_whose_failures_take_minutes():
    slow = jobs(40, -6, -0.2, "failed", seconds=400) + jobs(3, -0.1, 0, "running")
    assert told(GOOD_DAY + slow) == [(1, "outage", "pool", 40)]


def test_an_outage_is_judged_at_any_moment_and_is_one_row_when_it_is_over():
    attempts = jobs(100, -30, -12) + jobs(60, -12, -6, "failed") + jobs(30, -6, 0)
    assert told(attempts, until=at(-9 * HOUR - 1)) == [(1, "outage", "pool", 30)]
    assert told(attempts) == [(2, "failure_rate", "past outage", 60)]
    with judged(attempts) as (_, [row]):
        assert (row["began_at"], row["ended_at"]) == (at(-12 * HOUR), at(-6 * HOUR - 360 + 5))


def test_what_a_run_has_told_is_not_told_again_as_something_else():
    def said(kind, began, **hits):
        where = dict.fromkeys(("execute_host", "site", "owner", "workflow")) | hits
        return [{"kind": kind, "hits": where, "began_at": at(began * HOUR), "last_data_at": at(-7 * HOUR)}]

    outage = jobs(100, -30, -12) + jobs(60, -12, -6, "failed") + jobs(30, -6, 0)
    assert told(outage, alarm_records=said("outage", -12)) == []
    others = jobs(100, -24, 0, owners=OWNERS[1:])
    tail = others + jobs(30, -23, -22.9, "failed", ["ann"], ["hole"], site="B")
    assert told(tail) == [(2, "failure_rate", "owner ann", 30)]
    assert told(tail, alarm_records=said("black_hole", -30, execute_host="hole")) == []
    assert told(tail, alarm_records=said("failure_rate", -30, site="B")) == []


def test_a_black_hole_from_before_an_outage_keeps_its_row():
    hole = jobs(30, -20, -7, "failed", hosts=["hole"]) + jobs(8, -5, 0, "failed", hosts=["hole"])
    assert told(GOOD_DAY + hole + OUTAGE) == [(1, "black_hole", "host hole", 30), (1, "outage", "pool", 48)]


def test_the_last_failures_of_one_host_or_one_site_are_no_outage():
    stray = jobs(1, -1, 0, "failed")
    assert told(GOOD_DAY + jobs(40, -6, 0, "failed", hosts=["hole"]) + stray) == [(1, "black_hole", "host hole", 40)]
    alone = jobs(100, -24, -6, hosts=["n0"]) + jobs(40, -6, 0, "failed", hosts=["n0"])
    assert told(alone) == [(1, "outage", "pool", 40)]  # that host is the whole pool
    full = jobs(9, -8, -7, "running", **at_site("B"))
    assert told(GOOD_DAY + OUTAGE + full) == [(1, "failure_rate", "site A", 40)]


def test_a_broken_batch_between_two_stray_failures_was_no_outage():
    batch = jobs(30, -10, -9.9, "failed", owners=["ann"]) + jobs(2, -9.9, -9.8, "failed", owners=["bob", "cy"])
    others = jobs(100, -24, -11, owners=OWNERS[1:]) + jobs(20, -9, 0, owners=OWNERS[1:])
    assert told(batch + others) == [(2, "failure_rate", "owner ann", 30)]


@pytest.mark.parametrize("hosts", [["n0"], HOSTS[:3]])
@pytest.mark.parametrize(("others", "urgency"), [(["bob", "cy"], 2), (["bob"], 1)])
def test_one_owners_failures_are_urgent_only_in_a_pool_of_under_three_owners(hosts, others, urgency):
    attempts = (
        jobs(40, -24, -4, owners=others) + jobs(36, -3, -2.9, "failed", ["ann"], hosts) + jobs(16, -2, 0, owners=others)
    )
    # With so few owners, a host that fails job after job is named, although the jobs may be at fault.
    expected = ("black_hole", "host n0") if (hosts, urgency) == (["n0"], 1) else ("failure_rate", "owner ann")
    assert told(attempts) == [(urgency, *expected, 36)]


def test_an_owner_has_one_row_which_leaves_out_a_sound_workflow():
    own = {"owners": ["ann"]}
    attempts = (
        jobs(300, -24, 0, owners=OWNERS[1:]) + jobs(60, -20, -12, workflow="good", **own)
        + jobs(2, -12, -11, "failed", workflow="good", **own) + jobs(25, -10, -8, "failed", workflow="bad", **own)
    )  # fmt: skip
    with judged(attempts) as (_, [row]):
        assert (row["what"], row["hits"]["workflow"], row["size"]) == ("Jobs are failing in bad of ann", "bad", 100)
    assert told(attempts) == [(2, "failure_rate", "owner ann", 25)]
    assert told(attempts + jobs(30, -6, -4, "failed", **own)) == [(2, "failure_rate", "owner ann", 55)]


def test_a_host_that_fails_one_owner_for_hours_while_their_other_jobs_succeed_is_a_black_hole():
    hole = jobs(12, -6, 0, "failed", ["ann"], ["hole"])
    assert told(jobs(400, -24, 0) + hole) == [(1, "black_hole", "host hole", 12)]


def test_failures_between_jobs_that_are_still_running_make_no_black_hole():
    busy = jobs(12, -6, 0, "failed", hosts=["big"]) + jobs(12, -5.9, 0, "running", hosts=["big"])
    assert told(jobs(400, -24, 0) + busy) == []


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ({"outcome": "removed", "reason": POLICY}, [(1, "failure_rate", "pool", 80)]),
        ({"outcome": "held", "reason_code": 26}, [(1, "failure_rate", "pool", 80)]),
        ({"outcome": "removed", "reason": "via condor_rm (by user ann)"}, []),
        ({"outcome": "held", "reason_code": 1}, []),
    ],
)
def test_what_a_policy_stops_has_failed_and_what_a_user_stops_has_not(ending, expected):
    assert told(jobs(40, -20, -1) + jobs(80, -20, -2, seconds=HOUR, **ending)) == expected


def test_one_vacate_of_a_large_host_is_nothing_and_eviction_after_eviction_is_a_black_hole():
    vacate = jobs(64, -3, -3, "evicted", hosts=["big"], seconds=40) + jobs(64, -2.9, -2.9, hosts=["big"])
    assert told(jobs(20, -24, 0) + vacate) == []
    assert told(jobs(99, -24, 0) + jobs(20, -3, -1, "evicted", hosts=["hole"])) == [(1, "black_hole", "host hole", 20)]


def _night(**sites):
    """Each site's attempts and failures, after a week in which 3% failed."""
    attempts = []
    for site, (tries, failures) in sites.items():
        attempts += jobs(485, -99, -30, **at_site(site)) + jobs(15, -99, -30, "failed", **at_site(site))
        attempts += jobs(tries - failures, -23, 0, **at_site(site)) + jobs(failures, -23, -1, "failed", **at_site(site))
    return attempts


@pytest.mark.parametrize(
    ("sites", "expected"),
    [
        ({"A": (600, 150), "B": (12, 2), "C": (4, 0), "D": (2, 0)}, [(2, "failure_rate", "pool", 152)]),
        ({"A": (400, 60), "B": (400, 44), "C": (400, 44)}, []),
        ({"A": (400, 100), "B": (400, 12), "C": (400, 12)}, [(2, "failure_rate", "site A", 100)]),
        ({"A": (100, 90), "B": (400, 80), "C": (400, 80)}, [(1, "failure_rate", "site A", 90), (2, "failure_rate", "pool", 160)]),
    ],
)  # fmt: skip
def test_a_site_is_named_only_if_it_does_worse_than_the_others(sites, expected):
    assert told(_night(**sites)) == expected


def test_good_hours_hide_no_site_that_fails_everything_now():
    attempts = jobs(300, -24, -3) + jobs(24, -3, 0, "failed") + jobs(300, -24, 0, **at_site("B"))
    assert told(attempts) == [(1, "failure_rate", "site A", 24)]


def test_a_site_that_fails_only_one_owner_names_the_owner_and_is_not_urgent():
    attempts = (
        jobs(60, -24, 0, owners=OWNERS[1:]) + jobs(90, -20, -2, "failed", ["ann"]) + jobs(200, -24, 0, **at_site("B"))
    )
    with judged(attempts) as (_, [row]):
        assert (row["urgency"], row["what"]) == (2, "Jobs of ann are failing at site A")


def test_a_failing_site_and_a_black_hole_that_take_every_start_are_no_outage():
    day = [job for site in "ABC" for job in jobs(100, -24, -1, **at_site(site))]
    faults = jobs(24, -1, 0, "failed", **at_site("A")) + jobs(12, -1, 0, "failed", hosts=["hole"], site="B")
    # The host is excused, since its owners' other jobs of that time failed too.
    assert told(day + faults) == [(1, "failure_rate", "site A", 24)]
    everywhere = [job for site in "ABC" for job in jobs(8, -1, 0, "failed", **at_site(site))]
    assert told(day + everywhere) == [(1, "outage", "pool", 24)]
