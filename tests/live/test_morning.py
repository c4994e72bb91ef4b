import pytest

from tests.helpers import wait_until, write
from tests.morning import fresh_opening, metrics
from tests.pool import SCHEDDS

pytestmark = pytest.mark.live
NO_MACHINES, HARVEST = (f'alarms{{kind="{kind}",urgency="1"}}' for kind in ("no_machines", "harvest"))


def test_a_stopped_startd_and_then_a_stopped_schedd_are_told_everywhere(new_pool, tmp_path):
    pool, schedd = new_pool("MASTER_BACKOFF_CONSTANT = 3600"), SCHEDDS[1]
    write(tmp_path, {"condorlake.toml": "[pool]\ndeadline_seconds = 20"})

    def night(status, check):
        pool.cli("ingest", status=status)
        return fresh_opening(), " ".join(pool.cli("attention", "--check", status=check).stdout.split())

    pool.finish()
    assert all("Nothing needs attention" in said for said in night(status=0, check=0))
    assert [metrics()[name] for name in (NO_MACHINES, HARVEST, 'pool_capacity{resource="cpus"}')] == [0, 0, 16]

    pool.run("condor_off", "-fast", "-daemon", "startd")
    wait_until(lambda: not pool.run("condor_status", "-af", "Name").strip(), "the machines to leave")
    assert all("No machines" in said for said in night(status=0, check=1))
    assert [metrics()[name] for name in (NO_MACHINES, HARVEST, 'pool_capacity{resource="cpus"}')] == [1, 0, 0]

    # Stopped in good order, it also withdraws its ad, so that the collector no longer names it.
    pool.schedd_process(schedd).terminate()
    wait_until(lambda: schedd not in pool.run("condor_status", "-schedd", "-af", "Name"), "the schedd to leave")
    assert all(f"schedd:{schedd}" in said and "No machines" in said for said in night(status=3, check=1))
    found = metrics()
    assert [found[f'source_up{{source="schedd:{name}"}}'] for name in SCHEDDS] == [1, 0]
    assert [found[name] for name in (NO_MACHINES, HARVEST, 'last_run_status{status="partial"}')] == [1, 1, 1]
