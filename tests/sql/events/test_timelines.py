from tests.databases import at, rows_of


def timeline(columns, *events):
    """Each event is its number, its seconds, and any other columns."""
    job = {"cluster_id": 1, "proc_id": 0}
    copies = [
        job
        | {"job_key": 1, "is_repeat": False, "position": place, "event_number": number, "event_at": at(seconds)}
        | dict(*more)
        for place, (number, seconds, *more) in enumerate(events)
    ]
    [row] = rows_of("timelines", columns, touched_ids=[job], event_copies=copies)
    return row


def test_the_first_hand_off_and_the_first_start_end_a_jobs_waits():
    events = (0, 0), (27, 10), (1, 20), (4, 30), (27, 40), (1, 50), (5, 60, {"exit_code": 0})
    assert timeline("handed_off_at, started_at, last_started_at, terminated_at", *events) == (
        at(10),
        at(20),
        at(50),
        at(60),
    )


def test_a_job_that_failed_and_started_again_has_not_ended():
    assert timeline("terminated_at, exit_code", (1, 0), (5, 10, {"exit_code": 1}), (1, 20)) == (None, None)
