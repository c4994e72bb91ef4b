from tests.databases import HOUR, at, queue_of, rows_of


def test_a_user_who_runs_is_not_starved_with_or_without_a_group():
    waits = {"status": "idle", "status_changed_at": at(-25 * HOUR)}
    jobs = [
        {"status": "running", "owner": "ann"}, waits | {"owner": "ann"},
        {"status": "running", "owner": "bob", "acct_group": "bio"}, waits | {"owner": "bob", "acct_group": "bio"},
        waits | {"owner": "bob", "acct_group": "chem"},
        waits | {"owner": "cy"},
        waits | {"owner": "di", "status_changed_at": at(-23 * HOUR)},
    ]  # fmt: skip
    assert rows_of("starved_alarm", "what", **queue_of(jobs)) == ["bob of group chem gets no slots", "cy gets no slots"]
