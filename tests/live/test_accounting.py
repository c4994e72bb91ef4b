"""Hours, attempts, capacity and shares of a real pool, read over the network alone."""

import json
import shutil
from collections import Counter

import filelock
import pytest
from pytest import approx

from tests.helpers import one, rows, wait_until, write
from tests.pool import SCHEDDS

pytestmark = pytest.mark.live
AP1, AP2 = SCHEDDS
GROUPS = "GROUP_NAMES = group_a, group_b\nGROUP_QUOTA_group_a = 6\nGROUP_QUOTA_group_b = 10\n"
# A claim that is used again would give a job the size of the one before it.
FRESH_SLOTS = "CLAIM_WORKLIFE = 0\n"


def ads(pool, tool, *options):
    return json.loads(pool.run(tool, *options, "-json") or "[]")


@pytest.mark.timed
def test_attempts_and_hours_are_what_happened(new_pool):
    pool = new_pool(GROUPS + FRESH_SLOTS)

    def submit(user, script, *more):
        group = {"ann": "group_a", "bob": "group_b"}[user]
        return pool.submit(script, f"accounting_group = {group}", f"accounting_group_user = {user}", *more)

    wait = "touch started; while [ ! -e done ]; do sleep 0.3; done"
    gpu, _ = submit("ann", "sleep 4", "request_cpus = 3", "request_gpus = 1")
    retried, _ = submit("ann", "sleep 1; exit 3", "max_retries = 1")
    slow = [submit("bob", wait, "request_cpus = 2", "should_transfer_files = no") for _ in range(4)]
    vacated, held, removed, running = (cluster for cluster, _ in slow)
    wait_until(lambda: all((folder / "started").exists() for _, folder in slow), "the jobs to start")
    wait_until(lambda: not pool.statuses(gpu) and not pool.statuses(retried), "the short jobs")
    (slow[0][1] / "started").unlink()
    for tool, cluster in (("condor_vacate_job", vacated), ("condor_hold", held), ("condor_rm", removed)):
        pool.run(tool, cluster)
    wait_until((slow[0][1] / "started").exists, "the second start")
    (slow[0][1] / "done").touch()
    wait_until(lambda: len(pool.ids("condor_history")) == 4, "history")
    pool.cli("ingest", "--pool")

    assert dict(rows("data", "select cluster_id, list(outcome order by attempt) from job_attempts group by 1")) == {
        gpu: ["succeeded"],
        retried: ["failed", "failed"],
        vacated: ["evicted", "succeeded"],
        held: ["held"],
        removed: ["removed"],
        running: ["running"],
    }
    assert one("data", "select reason_code, reason like '%condor_hold%' from job_attempts where outcome = 'held'") == (1, True)  # fmt: skip
    snapshot_at, wall = one("data", "select epoch(max(snapshot_at)) from queue"), Counter()
    for ad in ads(pool, "condor_history") + ads(pool, "condor_q", "-allusers"):
        seconds = ad["RemoteWallClockTime"] + (snapshot_at - ad["JobCurrentStartDate"]) * (ad["JobStatus"] == 2)
        wall[ad["AcctGroup"], ad["AcctGroupUser"]] += seconds * ad["RequestCpus"]
        wall["gpus"] += seconds * ad.get("RequestGPUs", 0)
    usage = json.loads(pool.cli("usage", "--format", "json", "--section", "usage").stdout)
    ours = {(row["acct_group"], row["acct_user"]): row["core_hours"] * 3600 for row in usage}
    ours["gpus"] = sum(row["gpu_hours"] for row in usage) * 3600
    print("core-seconds:", ours, dict(wall), pool.run("condor_userprio", "-allusers", "-long"))
    assert ours == approx(dict(wall), abs=4) and wall["gpus"] >= 4
    assert "ann" not in pool.cli("usage", "--owner", "bob").stdout
    assert rows("data", "from ingest_issues") == []

    shares = dict(rows("data", "select name, quota from fair_share"))
    assert (shares["group_a"], shares["group_b"]) == (6, 10) and "group_b.bob@localhost" in shares
    dump = write(pool.folder / "saved", {"prio": pool.run("condor_userprio", "-allusers", "-long")})
    pool.cli("ingest", dump, "--data", "saved")
    saved = dict(rows("saved", "select name, quota from fair_share"))
    assert (saved["group_a"], saved["group_b"]) == (6, 10) and "group_b.bob@localhost" in saved
    pool.cli("ingest", "--pool")
    assert one("data", "select sum(records) from internal.streams where form = 'epoch_reply'") == sum(
        line.startswith("***") and "SPAWN" not in line and "STARTER" not in line
        for line in (pool.folder / "spool" / "epoch_history").read_text().splitlines()
    )


def test_samples_wait_for_the_next_run_and_a_pool_may_lose_every_machine(new_pool, tmp_path):
    pool = new_pool(GROUPS)
    cluster, _ = pool.submit("sleep 600", "request_cpus = 3", "request_gpus = 1", "accounting_group = group_a")
    wait_until(lambda: "13" in pool.run("condor_status", "-af", "Cpus").split(), "the job's slot")
    (tmp_path / "data").mkdir()
    with filelock.FileLock(tmp_path / "data" / ".lock"):
        pool.cli("sample")
    shutil.copytree("data/lake/inbox", "kept")
    pool.cli("ingest", "--pool")
    # As if that run had been killed between its commit and clearing the inbox.
    shutil.copytree("kept", "data/lake/inbox", dirs_exist_ok=True)
    pool.cli("ingest", "--pool")
    assert not list(tmp_path.glob("data/lake/inbox/*"))
    sizes = "select resource, site, total, in_use from pool_samples where resource in ('cpus', 'gpus') order by 1"
    assert rows("data", sizes) == [("cpus", "T2_XX_Loopback", 16, 3)] * 3 + [("gpus", "T2_XX_Loopback", 2, 1)] * 3
    assert one("data", "select count(*) from fair_share where name = 'group_a'") == 3

    pool.run("condor_rm", cluster)
    pool.run("condor_off", "-fast", "-daemon", "startd")
    wait_until(lambda: not pool.run("condor_status", "-af", "Name").strip(), "the startd to leave")
    pool.cli("sample")
    pool.cli("ingest")
    last = "select resource, total from pool_samples qualify sampled_at = max(sampled_at) over ()"
    assert (rows("data", last), rows("data", "from machine_resources")) == ([("cpus", 0)], [])
    before = rows("data", "from pool_samples order by all")
    pool.cli("rebuild")
    assert rows("data", "from pool_samples order by all") == before


def test_several_pools_and_a_schedd_without_epoch_history(pool, new_pool, tmp_path):
    other = new_pool("SCHEDD_NAME = ap3@localhost\nJOB_EPOCH_HISTORY =\n")
    other.finish(schedd="ap3@localhost")
    pool.finish(schedd=AP2)
    first, second = (own.run("condor_config_val", "COLLECTOR_HOST").strip() for own in (pool, other))
    tables = [
        f'[[pool]]\nname = "north"\ncollector = "{first}"\ninclude = ["{AP2}"]',
        f'[[pool]]\nname = "south"\ncollector = "{second}"\nexclude = ["{AP2}"]',
    ]
    write(tmp_path, {"condorlake.toml": "\n".join(tables)})
    assert "keeps no epoch history" in pool.cli("ingest").stderr
    assert pool.cli("ingest").stderr == ""
    assert rows("data", "select distinct schedd from jobs order by 1") == [(AP2,), ("ap3@localhost",)]
    assert rows("data", "select distinct pool from pool_samples order by 1") == [("north",), ("south",)]
    assert rows("data", "select kind, path from ingest_issues") == [("note", "schedd:ap3@localhost")]
    pool.cli("status")

    write(tmp_path, {"condorlake.toml": tables[0].replace(f'"{AP2}"', f'"{AP2}", "ap9"')})
    assert "schedd:ap9: the collector does not know it" in pool.cli("ingest", status=3).stderr
