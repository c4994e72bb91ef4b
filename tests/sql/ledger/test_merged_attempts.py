from tests.databases import at, rows_of


def merged(columns, log, ad):
    attempt = {"job": 1, "started_at": at(0), "ended_at": at(100)}
    ads = [attempt | {"trust": 1, "source": "history"} | ad] if ad else []
    [row] = rows_of("merged_attempts", columns, log_attempts=[attempt | {"attempt": 1} | log], ad_attempts=ads)
    return row


def test_cores_are_what_the_slot_had_and_only_failing_that_what_was_asked_for():
    assert merged("cores", {"allocated_cpus": 8.0, "request_cpus": 1.0}, {"cores": 4}) == 8
    assert merged("cores", {"allocated_cpus": 0.0, "request_cpus": 1.0}, {"cores": 4}) == 4
    assert merged("cores", {"allocated_cpus": 0.0, "request_cpus": 1.0}, None) == 1


def test_a_cpu_time_that_was_reset_in_the_log_comes_from_the_ad():
    assert merged("cpu_seconds", {"run_cpu_seconds": 0}, {"cpu_seconds": 70}) == 70
    assert merged("cpu_seconds", {"run_cpu_seconds": 90}, {"cpu_seconds": 70}) == 90
