from tests.databases import at, rows_of


def test_the_spread_is_of_the_jobs_that_succeeded():
    job = {"jobmanager": "ce", "queued_at": at(0), "exit_code": 0}
    jobs = [job | {"started_at": at(wait)} for wait in range(101)] + [job | {"started_at": at(9999), "exit_code": 1}]
    found = rows_of("delay_percentiles", "stage, jobs, median_seconds, p90_seconds, p95_seconds", timelines=jobs)
    assert found == [("pending", 101, 50, 90, 95)]
