from tests.databases import at, warehouse_of
from tests.helpers import one, rows

# Outcome, seconds, code and reason.
FAILURES = [
    ("failed", 59, None, None),
    ("failed", 600, None, None),
    ("evicted", 59, None, None),
    ("held", 600, 34, "Job has gone over its memory limit"),
    ("held", 600, 13, "Transfer input files failure"),
    ("removed", 600, None, "The system macro SYSTEM_PERIODIC_REMOVE expression evaluated to TRUE"),
    ("removed", 600, None, "The job attribute PeriodicRemove expression 'MemoryUsage > 9' evaluated to TRUE"),
    ("removed", 600, None, "Over the limit of two days"),
]
OTHERS = [
    ("succeeded", 59, None, None),
    ("evicted", 60, None, None),
    ("running", 59, None, None),
    ("held", 59, 1, "via condor_hold (by user ann)"),
    ("removed", 59, None, None),
    ("removed", 59, None, "via condor_rm (by user ann)"),
    ("removed", 59, None, "wrong input (by user ann)"),
    ("removed", 59, None, "DAG Abort: DAG is exiting and writing rescue file. (by user ann)"),
    ("removed", 59, None, "removed because <OtherJobRemoveRequirements = DAGManJobId =?= 7> fired"),
]


def test_the_alarms_and_their_queries_take_the_same_attempts_for_failures():
    attempts = [
        {"cluster_id": cluster, "started_at": at(0), "ended_at": at(seconds), "is_estimate": False}
        | {"outcome": outcome, "reason_code": code, "reason": reason}
        for cluster, (outcome, seconds, code, reason) in enumerate(FAILURES + OTHERS)
    ]
    with warehouse_of(attempts=attempts) as db:
        condition = one(db, "select failed_attempt_text(60)")
        for failures in ("internal.slot_attempts where is_failure", f"job_attempts where {condition}"):
            assert rows(db, f"select cluster_id from {failures} order by 1") == [(n,) for n in range(len(FAILURES))]
