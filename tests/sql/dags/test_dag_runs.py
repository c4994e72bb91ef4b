from tests.databases import at, rows_of


def test_the_time_of_retries_is_that_of_each_nodes_own_earlier_attempts():
    execution = {"dag_path": "/x", "execution_key": "e"}
    starts = [("A", 1, 0), ("A", 2, 100), ("A", 3, 250), ("B", 1, 30), ("C", 1, 5000)]
    found = rows_of(
        "dag_runs",
        "status, executions, retry_seconds",
        dag_structures=[{"dag_path": "/x"}],
        dagman_executions=[execution | {"status": "succeeded"}],
        dagman_attempts=[
            execution | {"node": node, "attempt": attempt, "started_at": at(when)} for node, attempt, when in starts
        ],
    )
    assert found == [("succeeded", 1, 250)]
