"""What is current after days have passed on a real pool."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import psutil
import pytest

from condorlake.lake.store import Lake
from tests.helpers import one, rows, wait_until, write
from tests.morning import metrics
from tests.pool import SCHEDDS, is_asked_for_its_queue

pytestmark = pytest.mark.live
DAY = 86400
NEVER = "request_memory = 999999"


def as_an_earlier_release_left_it(data):
    """Those releases kept, in a schedd's cursor, the number of the first batch that had read the schedd."""
    lake = Lake(Path(data, "lake").resolve())
    contents = lake.read()
    cursors = [msgspec.structs.replace(cursor, batch=1) for cursor in contents.state.cursors]
    lake.commit(contents, msgspec.structs.replace(contents.state, cursors=cursors, is_checkpoint=True))


def test_the_queue_is_tonights_on_the_second_night(new_pool):
    pool = new_pool(days_ago=3)
    cluster, _ = pool.submit("", NEVER, count=5)
    pool.cli("ingest", "--pool")
    pool.run("condor_hold", cluster)
    wait_until(lambda: pool.statuses(cluster) == ["5"] * 5, "the holds")
    pool.skip(DAY)
    pool.cli("ingest", "--pool")
    query = "select status, count(*) from queue group by all"
    assert rows("data", query) == [("held", 5)]

    as_an_earlier_release_left_it("data")
    pool.cli("rebuild")
    assert rows("data", query) == [("held", 5)]
    assert rows("data", "from ingest_issues") == []


def test_a_renamed_pool_counts_once_and_a_schedd_that_left_counts_no_longer(new_pool, tmp_path):
    pool = new_pool("MASTER_BACKOFF_CONSTANT = 3600")
    for schedd in SCHEDDS:
        pool.submit("", NEVER, schedd=schedd)
    for name in ("old", "new"):
        write(tmp_path, {"condorlake.toml": f'[pool]\nname = "{name}"'})
        pool.cli("ingest")
        assert (metrics()['pool_capacity{resource="cpus"}'], metrics()['queue_jobs{status="idle"}']) == (16, 2)

    pool.schedd_process(SCHEDDS[1]).terminate()
    wait_until(lambda: SCHEDDS[1] not in pool.run("condor_status", "-schedd", "-af", "Name"), "the schedd to leave")
    pool.cli("ingest", status=3)
    assert rows("data", "select schedd, is_current from snapshots order by 1") == [
        (SCHEDDS[0], True),
        (SCHEDDS[1], False),
    ]
    assert rows("data", "select schedd from queue") == [(SCHEDDS[0],)] and metrics()['queue_jobs{status="idle"}'] == 1


def test_remote_history_that_is_turned_off_is_a_note_until_it_is_on_again(new_pool):
    pool = new_pool("HISTORY_HELPER_MAX_CONCURRENCY = 0")
    pool.finish()
    pool.cli("ingest", "--pool")
    notes = "select kind, code, count(*), count(resolved_at) from ingest_issues group by all"
    assert rows("data", notes) == [("note", "no_remote_history", 2, 0)]
    assert one("data", "select count(*) from attention where urgency = 1") == 0

    pool.stop()
    (pool.folder / "local.conf").write_text("")
    pool.resume()
    pool.cli("ingest", "--pool")
    assert (
        rows("data", notes) == [("note", "no_remote_history", 2, 2)] and one("data", "select count(*) from jobs") == 1
    )


@pytest.mark.parametrize(("deadline", "status"), [(300, 0), (17, 3)])
def test_a_busy_schedd_gets_the_whole_deadline_and_is_asked_for_its_history_in_any_case(
    new_pool, tmp_path, deadline, status
):
    """It is frozen for longer than the 20 s after which HTCondor's own tools give up, from when it is first asked."""
    pool = new_pool()
    pool.finish()
    write(tmp_path, {"condorlake.toml": f'[pool]\ninclude = ["{SCHEDDS[0]}"]\ndeadline_seconds = {deadline}'})
    (schedd := pool.schedd_process(SCHEDDS[0])).suspend()

    def thaw():
        wait_until(lambda: is_asked_for_its_queue(psutil.Process().children(recursive=True)), "the question")
        time.sleep(24)
        schedd.resume()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(thaw)
        pool.cli("ingest", status=status)
    assert one("data", "select (select count(*) from jobs), (select count(*) from snapshots)") == (1, int(not status))
