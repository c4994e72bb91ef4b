import time
from pathlib import Path

from condorlake import repair
from tests.helpers import T0, UTC, finished, ingest, one, rows, write


def test_a_record_from_the_future_stays_out_of_last_night_on_later_nights_and_after_a_rebuild(tmp_path):
    def told():
        issues = rows("data", "select parse_filename(path) from ingest_issues where code = 'records_from_the_future'")
        return issues, one("data", "select epoch(max(newest_at)) from internal.newest_records")

    ahead = finished(1, CompletionDate=int(time.time()) + 86_400)
    ingest("data", write(tmp_path / "in", {"history.1": ahead + finished(2)}))
    assert told() == ([("history.1",)], T0 + 100)
    for job in (3, 4):
        ingest("data", write(tmp_path / "in", {f"history.{job}": finished(job, CompletionDate=T0 + 100 * job)}))
        assert told() == ([("history.1",)], T0 + 100 * job)
    repair.rebuild(Path("data").resolve(), UTC)
    assert told() == ([("history.1",)], T0 + 400)
