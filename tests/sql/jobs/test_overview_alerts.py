from tests.databases import HOUR, at, queue_of, rows_of


def alerts(*jobs):
    return rows_of("overview_alerts", "cluster_id, alert", **queue_of(jobs))


def test_a_running_job_is_flagged_only_past_each_threshold():
    assert alerts(
        {"status": "running", "starts": 3, "last_started_at": at(-48 * HOUR)},
        {"status": "running", "starts": 4},
        {"status": "running", "last_started_at": at(-49 * HOUR)},
        {"status": "idle", "starts": 9},
    ) == [(2, "restarted"), (3, "long_running")]


def test_a_job_that_is_spooling_its_input_is_no_held_job():
    assert alerts({"status": "held", "hold_code": 16}, {"status": "held", "hold_code": 13}) == [(2, "held")]
