"""Which snapshots and samples stand for now, once days have passed."""

from tests.helpers import T0, ad, finished, ingest, one, queued, rows, slot, write

HOUR, DAY = 3600, 86400
CORES = "select sum(total) from internal.capacity where is_current and resource = 'cpus'"
MISSING = "select count(*) from attention where kind = 'no_machines'"


def dump(machines, day, **attributes):
    return "".join(
        slot(f"slot1@{name}", int(day * DAY), **{"Cpus": 8, "State": "Unclaimed"} | attributes) for name in machines
    )


def queue(clusters, day, **attributes):
    return "".join(queued(cluster, ServerTime=T0 + int(day * DAY), **attributes) for cluster in clusters)


def test_a_stale_snapshot_is_shown_with_its_age_and_counts_nowhere(load):
    db = load(old=queue((1, 2), 0, schedd="ap0", JobStatus=5, HoldReasonCode=34), new=queue((3, 4), 5))
    assert rows(db, "select schedd, age_seconds, is_current from snapshots order by 1") == [
        ("ap0", 5 * DAY, False),
        ("ap1", 0, True),
    ]
    assert rows(db, "select distinct schedd from queue") == [("ap1",)]
    assert one(db, "select count(*) from attention where kind = 'held'") == 0
    db.execute(f"set variable until = to_timestamp({T0 + HOUR})")
    assert rows(db, "select distinct schedd from queue") == [("ap0",)]


def test_a_dump_that_is_overwritten_by_one_job_is_the_whole_queue(tmp_path):
    for day, clusters in enumerate([(1, 2, 3), (3,)]):
        ingest("data", write(tmp_path / "in", {"queue": queue(clusters, day)}))
    assert rows("data", "select cluster_id from queue") == [(3,)]


def test_one_machines_ads_replace_no_pool(load):
    db = load(whole=dump("abcdef", 0), one=dump("a", 0.1))
    assert (one(db, CORES), one(db, MISSING), one(db, "select count(*) from slots")) == (48, 0, 6)


def test_old_samples_are_no_capacity_of_now(load):
    db = load(machines=dump("ab", 0), history=finished(1, CompletionDate=T0 + 3 * DAY))
    assert (one(db, CORES), one(db, "select count(*) from machine_resources")) == (None, 0)


def test_dumps_are_of_one_pool_through_any_chain_of_shared_machines_in_any_order(tmp_path):
    big, other = "abcdefghij", "xyz"
    nights = [{"3": dump("kl", 3)}, {"1": dump(big, 1), "o": dump(other, 3)}, {"2": dump(big + "k", 2)}]
    for files in nights:
        ingest("data", write(tmp_path / "in", files))
    assert (one("data", CORES), one("data", MISSING)) == (16 + 24, 1)
    assert rows("data", "select machine from slots order by 1") == [(name,) for name in "klxyz"]


def test_a_machine_that_is_powered_off_is_not_free_but_can_be_woken(load):
    offers = {"Requirements": True, "Memory": 1000}
    asleep = dump("b", 0, Offline=True, Cpus=64, **offers)
    job = queue((1, 2), 0, RequestCpus=32).replace("\n\n", "\nRequirements = TARGET.Cpus >= 32\n\n")
    db = load(machines=dump("a", 0, **offers) + asleep, queue=job)
    assert rows(db, "select distinct is_unmatchable, free_slots from idle_reasons") == [(False, 0)]
    assert rows(db, "select machine from machine_resources where resource = 'cpus'") == [("a",)]


def test_a_deferred_job_waits_from_when_it_is_due(load):
    jobs = queue([1], 9, DeferralTime=T0 + 10 * DAY) + queue([2], 9, DeferralTime=T0 + 9 * DAY - 60)
    db = load(queue=jobs)
    assert rows(db, "select waits_for, idle_seconds from idle_reasons order by cluster_id") == [
        ("deferral", 0),
        (None, 60),
    ]
    assert rows(db, "from attention") == []


def test_each_negotiator_has_its_own_latest_shares(load):
    def shares(negotiator, second, in_use):
        own = {"MyType": "Accounting", "NegotiatorName": negotiator, "LastUpdate": T0 + second}
        return "".join(
            ad(Name=name, IsAccountingGroup=name == "<none>", WeightedResourcesUsed=in_use, **own) + "\n"
            for name in ("<none>", "ann@x")
        )

    db = load(
        first=shares("cpu", 0, 500) + shares("gpu", 0, 4),
        second=shares("cpu", HOUR, 1000) + shares("gpu", HOUR + 100, 8),
    )
    assert one(db, "select sum(in_use) from internal.current_shares where not is_group") == 1008
