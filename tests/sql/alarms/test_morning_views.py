from tests.helpers import T0, finished, life, one, queued, rows, submit

DAY = 86400


def test_failed_jobs_by_cause_count_a_grid_job_once(load):
    history = (
        finished(1) + finished(2, ExitCode=137) + finished(3, ExitBySignal=True, ExitSignal=9)
        + finished(4, JobStatus=3, LastJobStatus=2, RemoveReason="by 7")
        + finished(5, JobStatus=3, LastJobStatus=5, LastHoldReason="used 9 MB")
        + finished(6, ExitCode=1, Cmd="/usr/bin/condor_dagman") + finished(7, ExitCode=9, JobUniverse=9)
        + finished(1, schedd="ap2", ExitCode=9, SubmitterGlobalJobId=f"ap1#7.0#{T0}")
    )  # fmt: skip
    db = load(history=history)
    assert one(db, "select (select count(*) from counted_jobs), (select count(*) from failed_jobs)") == (7, 6)
    assert rows(
        db,
        "select is_dagman, failure, coalesce(exit_code, exit_signal), signature, jobs from failure_causes order by all",
    ) == [
        (False, "exit_code", 9, None, 1),
        (False, "exit_code", 137, None, 1),
        (False, "removed", None, "by #", 1),
        (False, "removed_after_hold", None, "used # MB", 1),
        (False, "signal", 9, None, 1),
        (True, "exit_code", 1, None, 1),
    ]


def test_a_black_hole_is_flagged_and_a_host_that_ran_broken_jobs_is_not(load):
    def on(host, cluster, procs, code, owner="ann"):
        placed = {
            "LastRemoteHost": f"slot1@{host}",
            "JobStartDate": T0,
            "ExitCode": code,
            "Owner": owner,
            "Cmd": "/bin/a",
        }
        return "".join(finished(cluster, proc, **placed) for proc in procs)

    history = (
        on("good", 1, range(30), 0) + on("unlucky", 1, range(30, 40), 0) + on("hole", 1, range(40, 60), 1)
        # Bob's program is broken: one batch ran only on this host, another failed everywhere.
        + on("unlucky", 2, range(50), 1, "bob") + on("unlucky", 3, range(20), 1, "bob") + on("good", 3, range(20, 23), 1, "bob")
    )  # fmt: skip
    db = load(history=history)
    assert rows(db, "select execute_host, failed, compared_bad, is_black_hole from host_health order by 1") == [
        ("good", 3, 3, False),
        ("hole", 20, 20, True),
        ("unlucky", 70, 20, False),
    ]
    assert rows(db, "select urgency, what from attention order by what") == [
        (1, "Black hole: hole"),
        (1, "Jobs are failing in a of bob"),
    ]


def test_last_night_against_its_norm(load):
    def night(ago, jobs, failures, wait):
        times = {
            "QDate": T0 - ago * DAY - wait - 50,
            "JobStartDate": T0 - ago * DAY - 50,
            "CompletionDate": T0 - ago * DAY,
        }
        return "".join(finished(ago + 1, proc, ExitCode=int(proc < failures), **times) for proc in range(jobs))

    db = load(history=night(3, 40, 4, 10) + night(2, 50, 0, 30) + night(1, 20, 1, 20) + night(0, 30, 15, 25))
    assert rows(
        db,
        "select measure, last_night, previous_night, norm, is_unusual from nightly_changes where label = 'ann' order by 1",
    ) == [
        ("failure_rate", 0.5, 0.05, 0.05, True),
        ("holds", 0, 0, 0, False),
        ("jobs", 30, 20, 40, False),
        ("median_wait_seconds", 25, 20, 20, False),
    ]


def test_disagreements(load):
    log = life(1) + life(2) + life(3, code=1) + submit(4, 0) + life(5, run=9000) + life(6)
    history = finished(1) + finished(3) + finished(4, CompletionDate=T0 + 500)
    db = load(log=log, history=history, before=queued(7, ServerTime=T0 + 1), after=queued(6))
    assert rows(db, "select cluster_id, disagreement from disagreements order by 1") == [
        (2, "ended_without_history"),
        (3, "different_ending"),
        (4, "log_unfinished"),
        (6, "ended_but_queued"),
        (7, "vanished"),
    ]
