from tests.databases import DAY, at, rows_of

RUNS = [{"run": run, "ended_at": at(run * DAY)} for run in (1, 2, 3)]


def test_a_source_that_fails_keeps_the_time_of_its_last_good_reading():
    checks = [
        {"run": run, "source": "schedd:ap1", "error": error}
        for run, error in ((1, None), (2, "refused"), (3, "timed out"))
    ]
    found = rows_of("source_health", "checked_at, read_at, error, is_stale", ingest_runs=RUNS, source_checks=checks)
    assert found == [(at(3 * DAY), at(DAY), "timed out", True)]


def test_a_path_that_was_given_by_hand_or_has_left_the_settings_is_not_expected():
    looks = [(1, "/left", True), (2, "/kept", True), (3, "/by_hand", False)]
    checks = [{"run": run, "source": source, "is_configured": is_configured} for run, source, is_configured in looks]
    assert rows_of("source_health", "source, is_expected", ingest_runs=RUNS, source_checks=checks) == [
        ("/by_hand", False),
        ("/kept", True),
        ("/left", False),
    ]
