"""The weights that give an event to a job, and a job to a DAG, when several could be the one."""

from datetime import UTC, datetime

import pytest

from tests.databases import model_rows
from tests.helpers import T0

DAY = 86400
SIGNS = {
    "in its log outweighs both others": ({"in log"}, {"not over", "not ruled out"}),
    "not over outweighs not ruled out": ({"not over"}, {"not ruled out"}),
    "not ruled out breaks a tie": ({"not ruled out"}, set()),
}


def at(seconds):
    return datetime.fromtimestamp(T0 + seconds, UTC)


def job_of_an_event(*signs):
    """Of an execute event at 500 s, given which signs speak for jobs 1, 2 and so on, which all have its id."""
    copy = {
        "stream": 1,
        "log_key": 1,
        "file_key": 1,
        "proc_id": 0,
        "event_number": 1,
        "event_at": at(500),
        "content": 1,
    }
    jobs = dict(enumerate(signs, 1))
    [placed] = model_rows(
        "placed_by_inference",
        placed_by_own_log=[copy | {"position": 50, "cluster_id": 7, "job_key": None}, copy | {"position": 60, "cluster_id": 8, "job_key": 99}],
        internal_streams=[{"stream": 1, "path": "/log"}],
        log_submissions=[
            {"job_key": key, "log_key": 1 if "in log" in own else 2, "cluster_id": 7, "proc_id": 0, "position": key, "submitted_at": at(0)}
            for key, own in jobs.items()
        ],
        candidates=[
            {
                "job_key": key, "schedd": f"ap{key}", "cluster_id": 7, "proc_id": 0, "submitted_at": at(0), "seen_at": at(2000),
                "ended_at": at(1000 if "not over" in own else 100), "started_at": at(10 if "not ruled out" in own else 900),
            }
            for key, own in jobs.items()
        ],
    )  # fmt: skip
    return placed["job_key"]


@pytest.mark.parametrize("case", SIGNS)
def test_an_event_goes_to_the_job_with_the_strongest_sign(case):
    stronger, weaker = SIGNS[case]
    assert (job_of_an_event(stronger, weaker), job_of_an_event(weaker, stronger)) == (1, 2)
    assert job_of_an_event(stronger, stronger) is None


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
    [job] = model_rows(
        "internal.node_places",
        node_jobs_to_place=[{"job_key": 1}],
        internal_timelines=[{
            "job_key": 1, "node": "A", "log_path": "/log", "log_key": 1, "schedd": "ap1", "cluster_id": 7,
            "dagman_cluster_id": 6, "first_event_at": at(0), "is_post_success": True, "exit_code": 0,
        }],
        internal_dag_logs=[{"dag_path": path, "log_path": "/log"} for path in logged_by],
        internal_dagman_attempts=[attempt | {"dag_path": path, "cluster_id": 7, "started_at": at(when)} for path, when in named_by.items()],
    )  # fmt: skip
    assert job["dag_path"] == dag
