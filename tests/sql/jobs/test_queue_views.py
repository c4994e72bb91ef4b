import msgspec

from condorlake.config import Alerts
from tests.helpers import T0, UTC, ad, one, queued, rows, slot

HOUR = 3600
NOW = T0 + HOUR


def running(cluster, hours=1, **more):
    defaults = {
        "JobStatus": 2,
        "JobStartDate": T0 - 99 * HOUR,
        "JobCurrentStartDate": NOW - hours * HOUR,
        "NumJobStarts": 1,
    }
    return queued(cluster, **defaults | {"MachineAttrGLIDEIN_CMSSite0": "A", "CMS_JobType": "Merge"} | more)


def test_overview_shares_pending_jobs_and_adds_up(load):
    waiting_again = queued(2, DESIRED_Sites="A, B,C,D", CMS_JobType="Merge", MachineAttrGLIDEIN_CMSSite0="Z")
    factory = ad(ClusterId=5, JobStatus=1, TotalSubmitProcs=100, JobMaterializeNextProcId=10, ServerTime=NOW) + "\n"
    plain = queued(6, JobStatus=2, JobUniverse=5, RemoteHost="slot1@n1.hep.example.org")
    db = load(dump=running(1) + waiting_again + queued(3) + running(4, JobStatus=7) + factory + plain)
    assert rows(db, "from overview order by all") == [
        *(("pending", site, "Merge", 0.25, 1) for site in "ABCD"),
        ("pending", "unknown", "unknown", 1, 1),
        ("running", "A", "Merge", 1, 1),
        ("running", "hep.example.org", "vanilla", 1, 1),
        ("suspended", "A", "Merge", 1, 1),
        ("unmaterialized", "unknown", "unknown", 90, 90),
    ]
    totals = dict(rows(db, "select section, jobs from overview_tables where site is null and job_type is null"))
    assert totals == {"pending": 2, "running": 2, "other": 1, "unmaterialized": 90}
    assert one(db, "select count(*) from queue") == 5


ALERTING = (
    running(1, hours=48) + running(2, hours=49) + running(3, NumJobStarts=3) + running(4, NumJobStarts=4)
    + queued(5, MaxWallTimeMins=2760) + queued(6, MaxWallTimeMins=2761, DESIRED_Sites="B,A") + queued(7)
    + queued(8, WMAgent_SubTaskName="/wf/task") + queued(8, 1, WMAgent_SubTaskName="/wf/task")
    + queued(9, JobStatus=3, RemoveReason="by bob") + queued(10, JobStatus=5, HoldReason="no input")
)  # fmt: skip


def test_alerts_at_their_thresholds(load):
    db = load(dump=ALERTING)
    assert rows(db, "select alert, site, workflow, job_ids, reason from overview_alert_groups order by all") == [
        ("held", "unknown", "unknown", "10.0", "no input"),
        ("long_running", "A", "unknown", "2.0", "running for 2 d 1 h"),
        ("long_walltime", "A,B", "unknown", "6.0", "asks for 1 d 22 h"),
        ("long_walltime", "unknown", "wf", "8.0 8.1", "no MaxWallTimeMins"),
        ("removed", "unknown", "unknown", "9.0", "by bob"),
        ("restarted", "A", "unknown", "4.0", "started 4 times"),
    ]
    assert (
        one(db, "select jobs from overview_tables where section = 'long_running' and site = 'A' and job_type = 'Merge'")
        == 1
    )
    assert one(db, "select how_many from attention where what like 'Pending jobs%'") == 3


def test_thresholds_are_settings(load):
    db = load(dump=ALERTING, settings=msgspec.structs.replace(UTC, alerts=Alerts(long_running_hours=47, max_starts=4)))
    assert rows(db, "select alert, count(*) from overview_alerts where site = 'A' group by 1") == [("long_running", 2)]


def test_snapshots_and_narrowing(load):
    earlier = queued(1, ServerTime=T0) + queued(
        2, ServerTime=T0 + 1, Owner="bob", DAGManNodesLog="/w/r/./x.dag.nodes.log"
    )
    db = load(appended=earlier + queued(2, Owner="bob"), other=queued(1, schedd="ap2"))
    assert rows(db, "select schedd, cluster_id from queue order by all") == [("ap1", 2), ("ap2", 1)]
    assert one(db, "select count(*), count(distinct snapshot_at) from queue_snapshots") == (4, 2)
    db.execute("set variable until = '2026-03-01 12:30:00Z'")
    assert rows(db, "select schedd, epoch(snapshot_at) from snapshots") == [("ap1", T0)]
    assert one(db, "select sum(jobs) from overview") == 2
    for name, value, jobs in (
        ("owner", "bob", 1),
        ("dag", "x.dag", 1),
        ("dag", "/w", 1),
        ("dag", "y.dag", 0),
        ("schedd", "ap2", 0),
    ):
        db.execute(f"set variable {name} = '{value}'")
        assert one(db, "select count(*) from queue") == jobs
        db.execute(f"reset variable {name}")


def test_holds_group_by_meaning_and_masked_reason(load):
    held = [
        queued(n, JobStatus=5, HoldReasonCode=13, HoldReason=f"cannot read /in/f{n}.dat", EnteredCurrentStatus=NOW - n)
        for n in (1, 2)
    ]
    db = load(dump="".join(held) + queued(3, JobStatus=5, HoldReasonCode=77, HoldReason="new"))
    assert rows(db, "select meaning, signature, jobs, longest_seconds from hold_summary order by 1") == [
        ("code 77", "new", 1, None),
        ("input transfer failed", "cannot read <path>", 2, 2),
    ]


PARTITIONED = slot(
    "slot1@big", MachineResources="Cpus Memory Swap GPUs Licenses", PartitionableSlot=True, State="Unclaimed",
    Cpus=6, TotalSlotCpus=8, Memory=500, TotalSlotMemory=1000, GPUs=1, TotalSlotGPUs=2, AssignedGPUs="G1,G0",
    Licenses=4, TotalSlotLicenses=4, DetectedCpus=16,
) + slot(
    "slot1_1@big", MachineResources="Cpus Memory Swap GPUs Licenses", DynamicSlot=True, State="Claimed",
    Cpus=2, TotalSlotCpus=2, Memory=500, TotalSlotMemory=500, GPUs=1, TotalSlotGPUs=1, AssignedGPUs="G0",
    Licenses=0, TotalSlotLicenses=0,
)  # fmt: skip
STATIC = slot("slot1@old", Cpus=1, Memory=4000, State="Claimed") + slot("slot2@old", Cpus=1, Memory=4000, State="Owner")


def test_partitionable_slots_count_once(load):
    db = load(a=PARTITIONED + STATIC, copy=PARTITIONED)
    assert one(db, "select count(*) from slots") == 4
    assert rows(
        db, "select machine, resource, total, in_use, detected, assigned from machine_resources order by all"
    ) == [
        ("big", "cpus", 8, 2, 16, None),
        ("big", "gpus", 2, 1, None, "G0,G1"),
        ("big", "licenses", 4, 0, None, None),
        ("big", "memory", 1000, 500, None, None),
        ("old", "cpus", 2, 1, None, None),
        ("old", "memory", 8000, 4000, None, None),
    ]


def test_idle_jobs_that_no_one_slot_can_meet(load):
    jobs = (
        queued(1, RequestCpus=8, RequestMemory=1000) + queued(2, RequestCpus=2, RequestMemory=4000)
        + queued(3, RequestLicenses=5) + queued(4, QDate=T0 - 30 * HOUR) + queued(5, RequestCpus=99, JobUniverse=9)
    )  # fmt: skip
    query = "select cluster_id, is_unmatchable, lacking from idle_jobs order by 1"
    assert rows(load(queue=jobs, status=PARTITIONED + STATIC), query) == [
        (2, True, "cpus"),
        (3, True, "licenses"),
        (4, False, None),
    ]
    assert rows(load(queue=jobs), query) == [(4, None, None)]


def test_a_sandboxs_own_ads_displace_no_snapshot(load):
    machine = slot("slot1@n1", Cpus=1) + slot("slot2@n1", Cpus=1)
    own_slot = ad(MyType="Machine", Name="slot1@n1", Machine="n1", Cpus=1, MyCurrentTime=T0 + 9000)
    own_job = queued(3, ServerTime=None, EnteredCurrentStatus=T0 + 9000)
    db = load(queue=queued(1) + queued(2), machines=machine, stdout=own_job + own_slot)
    assert rows(db, "select cluster_id from queue order by 1") == [(1,), (2,)]
    assert one(db, "select total from machine_resources") == 2


def test_a_queue_saved_in_parts_is_reported(load):
    later = {"ServerTime": T0 + 3605}
    first = queued(1) + queued(2)
    assert rows(load(a=first, b=queued(2, **later) + queued(3, **later)), "from ingest_issues") == []
    parts = load(a=first, b=queued(3, **later) + queued(4, **later))
    assert "join the files" in one(parts, "select reason from ingest_issues")


def test_sites_are_split_at_commas_only(load):
    db = load(queue=queued(1, DESIRED_Sites="North Hall , T2_X"))
    assert rows(db, "select site, jobs from overview order by 1") == [("North Hall", 0.5), ("T2_X", 0.5)]


def test_a_projection_of_machine_ads(load):
    db = load(status=ad(Cpus=4, Machine="n1", Name="n1") + "\n")
    assert one(db, "select machine, resource, total from machine_resources") == ("n1", "cpus", 4)
