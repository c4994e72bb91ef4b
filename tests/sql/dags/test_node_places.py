import pytest

from tests.databases import DAY, at, rows_of


@pytest.mark.parametrize(
    ("logged_by", "named_by", "dag"),
    [
        (["/a"], {"/b": 0}, "/b"),
        (["/a"], {"/a": 0, "/b": 0}, "/a"),
        (["/a"], {"/b": 30 * DAY}, "/a"),
        (["/a", "/b"], {"/c": 30 * DAY}, None),
    ],
)
def test_a_job_is_of_the_dag_that_names_it_at_about_its_time_else_of_the_one_that_uses_its_log(
    logged_by, named_by, dag
):
    attempt = {"node": "A", "execution_key": "e", "attempt": 1}
    [placed_in] = rows_of(
        "node_places",
        "dag_path",
        node_jobs_to_place=[{"job_key": 1}],
        timelines=[{
            "job_key": 1, "node": "A", "log_path": "/log", "log_key": 1, "schedd": "ap1", "cluster_id": 7,
            "dagman_cluster_id": 6, "first_event_at": at(0), "is_post_success": True, "exit_code": 0,
        }],
        dag_logs=[{"dag_path": path, "log_path": "/log"} for path in logged_by],
        dagman_attempts=[attempt | {"dag_path": path, "cluster_id": 7, "started_at": at(when)} for path, when in named_by.items()],
    )  # fmt: skip
    assert placed_in == dag
