"""The weights that give an event to a job when several could be the one."""

import pytest

from tests.databases import at, rows_of

SIGNS = {
    "in its log outweighs both others": ({"in log"}, {"not over", "not ruled out"}),
    "not over outweighs not ruled out": ({"not over"}, {"not ruled out"}),
    "not ruled out breaks a tie": ({"not ruled out"}, set()),
}


def job_of_an_event(*signs):
    """Of an execute event at 500 s, given which signs speak for jobs 1, 2 and so on, which all have its id."""
    copy = {
        "stream": 1,
        "log_key": 1,
        "file_key": "1",
        "proc_id": 0,
        "event_number": 1,
        "event_at": at(500),
        "content": 1,
    }
    jobs = dict(enumerate(signs, 1))
    [job_key] = rows_of(
        "placed_by_inference",
        "job_key",
        placed_by_own_log=[copy | {"position": 50, "cluster_id": 7, "job_key": None}, copy | {"position": 60, "cluster_id": 8, "job_key": 99}],
        streams=[{"stream": 1, "path": "/log"}],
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
    return job_key


@pytest.mark.parametrize("case", SIGNS)
def test_an_event_goes_to_the_job_with_the_strongest_sign(case):
    stronger, weaker = SIGNS[case]
    assert (job_of_an_event(stronger, weaker), job_of_an_event(weaker, stronger)) == (1, 2)
    assert job_of_an_event(stronger, stronger) is None


def test_a_job_in_a_shared_log_has_not_ended_merely_because_another_has():
    job = {"cluster_id": 7, "proc_id": 0}
    copies = [(0, 0, 1), (0, 10, 2), (1, 400, None)]
    found = rows_of(
        "placed_by_inference",
        "job_key",
        placed_by_own_log=[
            job
            | {
                "stream": 1,
                "log_key": 1,
                "position": seconds,
                "event_number": number,
                "event_at": at(seconds),
                "content": 1,
                "job_key": key,
            }
            for number, seconds, key in copies
        ],
        streams=[{"stream": 1, "path": "/log"}],
        log_submissions=[
            job | {"job_key": key, "log_key": 1, "position": seconds, "submitted_at": at(seconds)}
            for _, seconds, key in copies[:2]
        ],
        candidates=[
            job | {"job_key": 1, "schedd": "ap1", "submitted_at": at(0)},
            job | {"job_key": 2, "schedd": "ap2", "submitted_at": at(10), "ended_at": at(50)},
        ],
    )
    assert found == [1]
