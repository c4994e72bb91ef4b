from tests.databases import DAY, at, rows_of


def test_the_metrics_of_last_night_count_neither_dagman_nor_older_jobs():
    job = {"is_dagman": False, "ended_at": at(0), "exit_code": 0}
    jobs = [job, job, job | {"exit_code": 1}, job | {"is_dagman": True}, job | {"ended_at": at(-DAY)}]
    found = rows_of("metrics/pool", "metric, outcome, value", job_records=jobs, newest_records=[{"newest_at": at(0)}])
    assert found == [("last_night_jobs", "failed", 1), ("last_night_jobs", "succeeded", 2)]


def test_the_page_lists_a_failure_that_recurs_even_within_one_dag():
    execution = {"dag_path": "/x", "execution_key": "e"}
    failed = execution | {"attempt": 1, "result": "failed", "is_only_planned": False, "started_at": at(0)}
    causes = {"A": "pre_script", "B": "pre_script", "C": "post_script"}
    found = rows_of(
        "page/signatures",
        "cause, failures, dags",
        dag_structures=[{"dag_path": "/x"}],
        dagman_executions=[execution | {"status": "running"}],
        dagman_attempts=[failed | {"node": node, "cause": cause} for node, cause in causes.items()],
    )
    assert found == [("pre script", 2, 1)]
