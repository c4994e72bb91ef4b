from condorlake.warehouse.runner import Runner
from tests.databases import warehouse_of
from tests.helpers import rows


def test_the_schedds_record_of_an_attempt_is_kept_before_the_startds():
    record = {"global_job_id": "ap1#1.0#5", "cluster_id": 1, "proc_id": 0, "attempt": 1, "position": 0}
    with warehouse_of(
        staged_runs=[record | {"is_epoch": True, "stream": 1}, record | {"is_epoch": False, "stream": 2}]
    ) as db:
        Runner(db).run({}, also=["run_records"])
        assert rows(db, "select source, schedd from job_runs") == [("epoch", "ap1")]
