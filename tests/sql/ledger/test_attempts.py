from tests.databases import at, rows_of


def test_time_that_no_known_attempt_holds_is_an_estimate_of_the_jobs_own_size():
    size = {"cores": 2, "gpus": 3, "memory_mb": 100}
    last = {"job": 1, "started_at": at(1000), "number": 2} | size
    found = rows_of(
        "attempts",
        "is_estimate, attempt, slot_started_at, slot_seconds, cores, gpus, memory_mb",
        ad_attempts=[
            last | {"source": "history", "trust": 1, "host_count": 2, "first_started_at": at(0), "earlier_seconds": 600}
        ],
        merged_attempts=[last | {"slot_started_at": at(1000), "slot_seconds": 50, "outcome": "succeeded"}],
    )
    assert found == [(False, 2, at(1000), 50, 4, 6, 200), (True, None, at(0), 600, 4, 6, 200)]
