"""Which rows the page's panels have, and in which order."""

import pytest

from condorlake.reports import sections
from tests.databases import DAY, at, rows_of
from tests.helpers import T0, dicts
from tests.morning import ran


def panel(db, name):
    return dicts(db, sections.files("page")[name].code)


def test_sites_are_ranked_by_their_rates_and_waits_not_by_their_size(load):
    # For each site: its attempts, how many of them failed, how long they waited, and how many days ago they ended.
    sites = {f"big{n:02}": (100, 4, 10, 0) for n in range(14)}
    sites |= {"bad": (10, 3, 500, 2), "tiny": (1, 1, 900, 0), "broke": (12, 7, 20, 0)}
    history = "".join(
        ran(cluster, n, T0 - ago * DAY, waited=waited, ExitCode=int(n < failed), MachineAttrGLIDEIN_Site0=site)
        for cluster, (site, (count, failed, waited, ago)) in enumerate(sites.items(), 1)
        for n in range(count)
    )
    history += "".join(ran(99, n, T0 - 3 * DAY, waited=20, MachineAttrGLIDEIN_Site0="broke") for n in range(200))
    db, big = load(history=history), sorted(site for site in sites if site.startswith("big"))
    assert [row["site"] for row in panel(db, "sites")] == ["broke", "bad", *big, "tiny"]
    assert [row["site"] for row in panel(db, "site_delays")] == ["bad", "broke", *big, "tiny"]


def test_wasters_are_ranked_by_waste_with_or_without_advice(load):
    def batch(cluster, owner, jobs, cores, busy, asked, peak, used):
        asks = {"Owner": owner, "Cmd": "/bin/fit", "RequestCpus": cores, "RequestMemory": asked}
        return "".join(
            ran(cluster, n, T0, 3600, RemoteUserCpu=int(busy * 3600), MemoryUsage=used if n else peak, **asks)
            for n in range(jobs)
        )

    db = load(
        history=batch(1, "spiky", 21, 4, 1, 11264, 11264, 1024)
        + batch(2, "steady", 25, 1, 1, 5120, 1024, 1024)
        + batch(3, "large", 30, 8, 7.5, 1024, 1024, 1024)
        + batch(4, "greedy", 2, 1, 6, 1024, 1024, 1024)
    )
    spiky, steady = panel(db, "memory_by_owner")
    assert (spiky["owner"], spiky["wasted_gib_hours"], spiky["advice_would_free_gib_hours"]) == ("spiky", 20 * 10, 0)
    assert (steady["owner"], steady["wasted_gib_hours"]) == ("steady", 25 * 4)
    assert "11,264 MiB" in spiky["advice_for_that_batch"] and "not 5,120" in steady["advice_for_that_batch"]
    batches = [(row["owner"], bool(row["suggested_mb"]), bool(row["why_no_advice"])) for row in panel(db, "memory")]
    assert batches == [("spiky", False, True), ("steady", True, False)]
    wasted = [(row["label"], row["wasted_core_hours"]) for row in panel(db, "waste_by_owner")]
    assert wasted[:2] == [("spiky", 21 * 3), ("large", 30 * 0.5)]
    assert [(row["owner"], row["excess_core_hours"]) for row in panel(db, "overuse")] == [("greedy", 2 * 5)]


def test_only_the_sites_and_owners_behind_an_unusual_night_of_the_pool_are_shown(load):
    def nights(last):
        """Six owners end 100 jobs each night, and then so many."""
        counts = [(ago, owner, count if ago == 0 else 100) for ago in range(4) for owner, count in enumerate(last)]
        history = (
            ran(10 * ago + who, n, T0 - ago * DAY, Owner=f"u{who}") for ago, who, jobs in counts for n in range(jobs)
        )
        return [(row["what"], row["is_unusual"]) for row in panel(load(history="".join(history)), "changes")]

    calm = [("whole pool", False)]
    assert nights([200, 200, 50, 50, 50, 50]) == calm * 4
    unusual = [(what, True) for what in ("whole pool", "site unknown", "owner u1", "owner u2")]
    assert nights([200, 400, 500, 10, 100, 100]) == unusual + calm * 3


def test_groups_are_ranked_by_the_part_of_their_quota_that_they_use():
    groups = {"large": (1000, 900), "small": (10, 30), "none": (0, 5), "asleep": (0, 0)}
    shares = [
        {"name": name, "is_group": True, "quota": quota, "in_use": used, "sampled_at": at(0)}
        for name, (quota, used) in groups.items()
    ]
    found = rows_of("page/shares", "row_number() over (), name", share_records=shares)
    assert [name for _, name in found] == ["none", "small", "large", "asleep"]


def covered(histories, snapshots=(), running=(), issues=(), read_on=9):
    """Days count from T0. `histories` has, for each stream, its path and the days of its jobs."""
    schedd = {"schedd": "ap1"}
    given = {
        "streams": [{"stream": n, "path": path, "run": 1} for n, (path, _) in enumerate(histories)],
        "job_records": [
            schedd | {"stream": n, "ended_at": at(day * DAY)} for n, (_, days) in enumerate(histories) for day in days
        ],
        "snapshot_times": [
            schedd | {"snapshot_at": at(day * DAY + 1), "is_stray": False, "is_retirement": False} for day in snapshots
        ],
        "queue_records": [schedd | {"snapshot_at": at(day * DAY + 1), "status": "running"} for day in running],
        "ingest_runs": [{"run": 1, "ended_at": at(read_on * DAY + 2)}],
        "source_checks": [{"run": 1, "source": source} for source in ("/spool", "schedd:ap1")],
        "findings": [{"code": code, "path": path, "first_seen_at": at(day * DAY)} for code, path, day in issues],
    }
    days = rows_of("page/covered_by_day", variables={"since": at(-DAY)}, **given)
    return [(day - at(0).date()).days for day in days]


FILE, OTHER, SCHEDD = "/spool/history", "/spool/history.1", "schedd:ap1"


@pytest.mark.parametrize(
    ("given", "days"),
    [
        ({"histories": [(FILE, [1, 4])]}, [1, 2, 3, 4]),
        ({"histories": [(FILE, [-9, 1])]}, [-1, 0, 1]),
        ({"histories": [(OTHER, [1]), (FILE, [4])]}, [1, 4]),
        ({"histories": [(OTHER, [1]), (FILE, [4])], "snapshots": [0, 2, 3], "running": [3]}, [1, 2, 4]),
        ({"histories": [(SCHEDD, [1]), (SCHEDD, [4])]}, [1, 2, 3, 4]),
        ({"histories": [(SCHEDD, [1]), (SCHEDD, [4]), (SCHEDD, [6])], "issues": [("history_gap", SCHEDD, 4)]}, [5, 6]),
        ({"histories": [(FILE, [1])], "snapshots": [2, 3, 5], "running": [3]}, [1, 2, 3, 5]),
        ({"histories": [(FILE, [1])], "snapshots": [2, 3], "read_on": 2}, [1, 2]),
        ({"histories": [(FILE, [1])], "snapshots": [2, 3], "issues": [("history_stopped", FILE, 2)]}, [1]),
        ({"histories": [], "snapshots": [2, 3]}, []),
    ],
)
def test_a_day_is_covered_only_if_a_job_that_ended_on_it_would_be_known(given, days):
    assert covered(**given) == days
