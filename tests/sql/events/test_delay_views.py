from datetime import date

import pytest
from pytest import approx

from tests.helpers import T0, epoch, event, execute, finished, life, one, rows, submit, terminate

DAY = 86400


def post(job, when, code):
    return event(16, job, when, "POST Script terminated.", f"\t(1) Normal termination (return value {code})")


def on_grid(job, when, host):
    return event(27, job, when, "Job submitted to grid resource", f"    GridResource: gt2 {host}/jobmanager-pbs")


def test_outcomes(load):
    log = (
        life(1) + life(2, code=1) + submit(3, 0) + execute(3, 1) + terminate(3, 2, signal=9) + submit(4, 0)
        + submit(5, 0) + event(9, 5, 1, "Job was aborted.") + life(6, code=1, node="A") + post(6, 200, 0)
        + life(7, node="B") + post(7, 200, 1) + life(8, node="B", start=DAY)
    )  # fmt: skip
    db = load(log=log)
    outcomes = ["succeeded", "failed", "failed", "in_flight", "failed", "succeeded", "failed", "succeeded"]
    assert [row[0] for row in rows(db, "select outcome from job_delays order by cluster_id")] == outcomes
    assert one(db, "from jobmanager_summary") == ("ap1", 8, 6, 3, 4, 1, 1, 2)
    assert one(db, "from jobmanager_totals") == (8, 6, 3, 4, 1, 1, 2)
    assert rows(db, "select day, submitted from jobmanager_summary_daily order by 1") == [
        (date(2026, 3, 1), 7),
        (date(2026, 3, 2), 1),
    ]


def test_stages_of_a_grid_job_that_ran_twice(load):
    log = (
        submit(1, 0)
        + on_grid(1, 5, "gk")
        + execute(1, 20)
        + event(4, 1, 30, "Job was evicted.")
        + execute(1, 50)
        + terminate(1, 150)
    )
    db = load(log=log)
    assert one(db, "select jobmanager, columns('_seconds') from job_delays") == ("gk", 5, 15, 100, 150, None)
    assert one(db, "select stacked_seconds, submit_share, run_to_pending from jobmanager_ratios") == approx(
        (120, 5 / 120, 100 / 15)
    )


def test_true_medians_over_jobs_that_succeeded_and_were_not_replanned(load):
    good = "".join(life(n, run=run, node=f"N{n}", start=DAY * (n == 4)) for n, run in enumerate((10, 20, 40, 110), 1))
    db = load(log=life(9, run=999, node="N1", start=-2000) + life(8, run=999, code=1) + good)
    assert one(db, "from delay_medians") == ("ap1", 4, None, 10, 30, 40, None)
    assert rows(db, "select jobs, run_seconds from delay_medians_daily order by day") == [(3, 20), (1, 110)]
    assert one(
        db, "select median_seconds, p90_seconds, p95_seconds from delay_percentiles where stage = 'run'"
    ) == approx((30, 89, 99.5))
    span = 2000 + DAY + 120
    assert one(db, "select sum_seconds, dagman_seconds, speedup from node_totals where stage = 'run'") == approx(
        (180, span, 180 / span)
    )


def test_hosts_are_ordered_by_domain_and_bars_survive_an_outlier(load):
    runs = {"b.x.org": 10, "a.y.org": 20, "z.z.edu": 5000}
    log = "".join(
        submit(n, 0) + on_grid(n, 1, host) + execute(n, 2) + terminate(n, 2 + run)
        for n, (host, run) in enumerate(runs.items(), 1)
    )
    db = load(log=log)
    assert rows(db, "select jobmanager from jobmanager_summary") == [("z.z.edu",), ("b.x.org",), ("a.y.org",)]
    assert rows(db, "select bar_share from delay_percentiles where stage = 'run' order by 1") == [
        (0.25,),
        (0.5,),
        (125,),
    ]


def test_each_attempt_is_charged_to_where_it_ran(load):
    log = (
        submit(1, 0)
        + execute(1, 10, "n1")
        + event(4, 1, 40, "Job was evicted.")
        + execute(1, 45, "n2")
        + terminate(1, 100)
    )
    site = "MachineAttrGLIDEIN_CMSSite0"
    epochs = epoch(1, 1, 9, 40, **{site: "A"}) + epoch(2, 1, 20, 30, RemoteHost="s@n3", **{site: "A"})
    history = finished(1, **{site: "B"}) + finished(3, JobStartDate=T0 + 30, LastRemoteHost="s@n4", **{site: "B"})
    db = load(log=log, epochs=epochs, history=history)
    assert rows(
        db,
        "select cluster_id, source, site, execute_host, outcome, pending_seconds, run_seconds from job_attempts order by 1, attempt",
    ) == [
        (1, "log", "A", "n1", "evicted", 10, 30),
        (1, "log", "B", "n2", "succeeded", 5, 55),
        (2, "epoch", "A", "n3", "evicted", 20, 10),
        (3, "history", "B", "n4", "succeeded", 30, 70),
    ]
    assert rows(
        db,
        "select label, attempts, pending_median_seconds, run_p90_seconds from delay_breakdown where dimension = 'site' order by 1",
    ) == [
        ("A", 2, 15, 28),
        ("B", 2, 17.5, 68.5),
    ]
    assert one(db, "select status, site, execute_host from known_jobs where cluster_id = 1") == ("completed", "B", "n2")
    assert one(db, "select list_sort(list(distinct source)), count(*) from job_story where cluster_id = 1") == (
        ["epoch", "history", "log"],
        8,
    )


@pytest.mark.parametrize(
    ("resource", "host"),
    [
        ("batch slurm bob@login.example.org", "login.example.org"),
        ("batch slurm", "slurm"),
        ("condor ce@ce.example.org ce.example.org:9619", "ce@ce.example.org"),
        ("arc https://[2001:db8::1]:443/arex", "[2001:db8::1]"),
        ("gt2 gate.example.org:2119/jobmanager-pbs", "gate.example.org"),
    ],
)
def test_the_host_of_a_grid_resource(load, resource, host):
    handed_off = event(27, 1, 5, "Job submitted to grid resource", f"    GridResource: {resource}")
    db = load(log=submit(1, 0) + handed_off, history=finished(1, GridResource=resource))
    assert one(db, "select jobmanager, site from job_delays") == (host, host)


def test_a_job_that_starts_again_after_failing_is_in_flight(load):
    db = load(log=life(1, code=1) + execute(1, 200) + life(2) + execute(2, 200))
    assert rows(db, "select outcome from job_delays order by cluster_id") == [("in_flight",), ("succeeded",)]


def test_two_schedds_nodes_of_one_name_do_not_replan_each_other(load):
    db = load(log=life(1, node="A") + submit(2, 300, "A", host="ap2"))
    assert rows(db, "select is_replanned from job_delays") == [(False,), (False,)]
