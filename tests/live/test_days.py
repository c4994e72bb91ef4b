"""What is current after days have passed on a real pool."""

from pathlib import Path

import msgspec
import pytest

from condorlake.lake.store import Lake
from tests.helpers import rows, wait_until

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
