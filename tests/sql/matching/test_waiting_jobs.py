"""Which jobs waited at a moment of the past, three hours after T0. The newest record is seven hours later."""

from tests.databases import HOUR, at, rows_of

THEN = {"until": at(3 * HOUR)}
NEWEST = {"newest_records": [{"newest_at": at(10 * HOUR)}]}


def attempt(job, queued, started):
    times = {"queued_at": at(queued * HOUR), "slot_started_at": at(started * HOUR)}
    return {"global_job_id": job, "schedd": "ap1", "is_estimate": False, **times}


def snapshot(hour, **jobs):
    """Each job is given as its status and the hour since which it has had that."""
    taken = {"schedd": "ap1", "snapshot_at": at(hour * HOUR)}
    rows = [
        {"global_job_id": job, "status": status, "status_changed_at": at(since * HOUR)}
        for job, (status, since) in jobs.items()
    ]
    return {
        "snapshot_times": [taken | {"is_stray": False, "is_retirement": False}],
        "queue_records": [taken | row for row in rows],
    }  # fmt: skip


def test_a_later_start_shows_the_wait_unless_the_job_was_held():
    attempts = [attempt("waited", 1, 5), attempt("ran", 1, 2), attempt("came later", 4, 5), attempt("held", 1, 5)]
    ads = [{"global_job_id": "held", "holds": 1, "ended_at": at(6 * HOUR)}]
    found = rows_of("waiting_jobs", "global_job_id, idle_seconds", THEN, attempts=attempts, job_records=ads, **NEWEST)
    assert found == [("waited", 2 * HOUR)]
    assert rows_of("waiting_jobs", attempts=attempts, **NEWEST) == []


def test_a_later_snapshot_shows_the_wait():
    later = snapshot(10, waited=("idle", 1), released=("idle", 4), held=("held", 1))
    assert rows_of("waiting_jobs", "global_job_id", THEN, **later, **NEWEST) == ["waited"]


def test_an_earlier_snapshot_counts_only_for_its_own_time_and_for_jobs_that_have_not_moved():
    given = snapshot(1, unknown=("idle", 0), started=("idle", 0), waited=("idle", 0))
    attempts = [attempt("started", 0, 2), attempt("waited", 0, 5)]
    found = rows_of("waiting_jobs", "global_job_id, seen_at", THEN, attempts=attempts, **given, **NEWEST)
    assert found == [("unknown", at(HOUR)), ("waited", at(3 * HOUR))]
