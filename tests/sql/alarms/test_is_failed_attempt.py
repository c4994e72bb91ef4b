from tests.databases import warehouse_of
from tests.helpers import one, rows

ATTEMPTS = """(
    from unnest(['succeeded', 'failed', 'evicted', 'held', 'removed', 'running']) outcomes (outcome),
    unnest([59, 60, null]) times (run_seconds)
)"""


def test_a_failure_is_an_exit_or_an_eviction_at_once_in_the_alarms_and_in_their_queries():
    with warehouse_of() as db:
        for condition in ("is_failed_attempt(outcome, run_seconds)", one(db, "select failed_attempt_text(60)")):
            found = rows(db, f"from {ATTEMPTS} where {condition} order by all")
            assert found == [("evicted", 59), ("failed", 59), ("failed", 60), ("failed", None)]
