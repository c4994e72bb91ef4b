"""What was in use and what was waited for, and which resource was the limit."""

import pytest

from condorlake.config import Settings
from tests.accounts import shortage
from tests.helpers import (
    T0,
    Raw,
    cli,
    cli_json,
    event,
    execute,
    finished,
    ingest,
    one,
    queued,
    rows,
    slot,
    submit,
    terminate,
    write,
)
from tests.morning import ran

HOUR, DAY = 3600, 86400
REMOVED = {"JobStatus": 3, "CompletionDate": None, "LastJobStatus": 1}


def waiting(db):
    """Cores waited for, by the hours after T0."""
    query = f"select (epoch(hour) - {T0}) / 3600, sum(waiting) from demand where resource = 'cpus' and waiting > 0"
    return dict(rows(db, f"{query} group by all"))


def after_three_hours(**more):
    """A job of two cores that was submitted at T0."""
    return ran(1, 0, T0 + 4 * HOUR, HOUR, 3 * HOUR, RequestCpus=2, **more)


def idle_at(hours, **more):
    return queued(1, ServerTime=T0 + int(hours * HOUR), RequestCpus=2, **more)


HELD_LOG = (
    submit(1, 0) + event(12, 1, 0, "Job was held.", "\tby user") + event(13, 1, 2 * HOUR, "Job was released.")
    + execute(1, 3 * HOUR) + terminate(1, 4 * HOUR)
)  # fmt: skip
EVICTED = {"JobStartDate": T0 + HOUR, "NumShadowStarts": 2, "LastRemoteWallClockTime": HOUR}


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"history": after_three_hours()}, {0: 2, 1: 2, 2: 2}),
        ({"history": after_three_hours(), "queue": idle_at(1.5)}, {0: 2, 1: 2, 2: 2}),
        ({"queue1": idle_at(1), "queue2": idle_at(2.5)}, {0: 2, 1: 2, 2: 1}),
        ({"history": after_three_hours(DeferralTime=T0 + 2 * HOUR)}, {2: 2}),
        ({"queue": idle_at(2, DeferralTime=T0 + 9 * HOUR)}, {}),
        ({"queue": idle_at(2, JobStatus=5)}, {}),
        ({"history": after_three_hours(NumHolds=1)}, {}),
        ({"history": after_three_hours(NumHolds=1, LastHoldReasonCode=16)}, {0: 2, 1: 2, 2: 2}),
        ({"history": after_three_hours(NumHolds=1), "log": HELD_LOG}, {2: 2}),
        ({"history": after_three_hours(NumHolds=1), "queue": idle_at(2, EnteredCurrentStatus=T0 + HOUR)}, {1: 2}),
        ({"history": after_three_hours(JobMaterializeLimit=1, GlobalJobId=f"ap1#1.0#{T0 + 2 * HOUR}")}, {2: 2}),
        ({"history": after_three_hours(JobUniverse=7)}, {}),
        ({"history": after_three_hours(QDate=1)}, {}),
        ({"history": after_three_hours(**EVICTED).replace("\nRemoteWallClockTime = 3600", "\nRemoteWallClockTime = 5400")}, {0: 2}),
        ({"history": finished(1, **REMOVED, EnteredCurrentStatus=T0 + 2 * HOUR), "queue": idle_at(1)}, {0: 1, 1: 1}),
        ({"history": finished(1, **REMOVED | {"LastJobStatus": 5}, EnteredCurrentStatus=T0 + 2 * HOUR)}, {}),
    ],
)  # fmt: skip
def test_only_time_in_which_a_job_could_have_started_is_waiting(load, files, wanted):
    assert waiting(load(files)) == wanted


def test_hours_begin_with_those_of_the_pools_zone(tmp_path):
    ingest("data", write(tmp_path / "in", {"history": after_three_hours()}), settings=Settings(timezone="Asia/Kolkata"))
    assert waiting("data") == {-0.5: 1, 0.5: 2, 1.5: 2, 2.5: 1}


def test_a_job_that_could_never_match_is_left_out_also_after_it_has_gone(tmp_path):
    machine = {"State": "Unclaimed", "Cpus": 8, "Memory": 4096, "OpSys": "LINUX", "Requirements": True}
    hopeless = {"Requirements": Raw('TARGET.OpSys == "WINDOWS"'), "RequestCpus": 4, "Owner": "bob"}
    patient = {"Requirements": True, "RequestCpus": 1}

    def night(day, queue, has_machines=True, **more):
        machines = slot("slot1@n1", day * DAY, **machine) + slot("slot1@n2", day * DAY, **machine)
        seen = "".join(queued(cluster, ServerTime=T0 + day * DAY, **ad) for cluster, ad in queue.items())
        write(tmp_path, {"condorlake.toml": 'timezone = "UTC"'})
        cli("ingest", write(tmp_path / f"in{day}", {"queue": seen, "machines": machines * has_machines, **more}))
        cli("export", "--table", "demand")
        exported = one("data", "select sum(waiting) from 'data/export/demand/*.parquet' where resource = 'cpus'")
        assert exported == sum(waiting("data").values()) == 24 * day

    night(1, {1: hopeless, 2: patient})
    night(2, {1: hopeless, 2: patient})
    night(4, {1: hopeless, 2: patient}, has_machines=False)
    night(5, {2: patient}, history=finished(1, **hopeless, **REMOVED, EnteredCurrentStatus=T0 + 4 * DAY + HOUR))
    cli("rebuild")
    assert sum(waiting("data").values()) == 120


@pytest.fixture
def pool_short_of(tmp_path):
    def make(*arguments, without=None, **more):
        files, waited = shortage.files(*arguments, **more)
        ingest("data", write(tmp_path / "in", {name: files[name] for name in files if name not in (without or ())}))
        return waited

    return make


def limits(*more):
    return {row["resource"]: row["sentence"] for row in cli_json("usage", *more)["limits"]}


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("short_of", "resource", "words"),
    [
        ("gpus", "gpus", "GPUs were full for "),
        ("cpus", "cpus", "Cores were full for "),
        ("memory", "memory", "Cores stood idle for want of memory in "),
        ("large memory", "memory", "Cores stood idle for want of memory in "),
        ("nothing", None, "In the 72 hours sampled, no resource"),
    ],
)
@pytest.mark.slow
def test_the_sentence_names_the_resource_that_was_short(pool_short_of, short_of, resource, words, seed):
    waited = pool_short_of(short_of, seed)
    found = limits()
    assert list(found) == [resource] and found[resource].startswith(words)
    assert ("Who waited most: bio (" in found[resource]) == bool(resource)
    query = "select acct_group, resource, sum(waiting) * 3600 from demand group by all having sum(waiting) > 0"
    wanted = {(group, ("cpus", "gpus", "memory")[at]): seconds for (group, at), seconds in waited.items() if seconds}
    assert {(group, name): seconds for group, name, seconds in rows("data", query)} == pytest.approx(wanted)


def test_a_group_hears_of_the_pools_limit_and_only_of_its_own_wait(pool_short_of):
    waited = pool_short_of("gpus")
    whole, own = limits()["gpus"], limits("--group", "astro")["gpus"]
    assert own.partition(" Jobs of astro made up ")[0] == whole.partition(" Who waited")[0] and "bio" not in own
    share = waited["astro", 1] / (waited["astro", 1] + waited["bio", 1])
    assert int(own.partition("made up ")[2].partition("%")[0]) == pytest.approx(100 * share, abs=1)
    assert whole in " ".join(cli("statement", "--month", "2026-03").stdout.split())


@pytest.mark.parametrize("how", [{"sample_hours": 24}, {"without": ["history", "queue"]}])
def test_nothing_is_said_that_the_samples_or_the_ledger_cannot_bear(pool_short_of, how):
    pool_short_of("gpus", **how)
    assert limits() == {}


@pytest.mark.parametrize(("free", "waited", "words"), [(0, 0, None), (8, 20 * HOUR, "Look at their requirements")])
def test_no_all_clear_without_a_queue_or_while_jobs_wait(tmp_path, free, waited, words):
    files = {
        f"machines.{hour}": "".join(
            shortage.machine(name, (free, 0, 64), T0 + hour * HOUR) for name in ("node6", "node7")
        )
        for hour in range(48)
    }
    history = "".join(ran(hour, 0, T0 + hour * HOUR, HOUR, waited, RequestCpus=2) for hour in range(1, 49))
    ingest("data", write(tmp_path / "in", files | {"history": history}))
    assert [words in said for said in limits().values()] == [True] * bool(words)


def test_waits_by_group_and_size(load):
    sizes = [{}, {"RequestCpus": 4}, {"RequestCpus": 4}, {"RequestGPUs": 2}, {"RequestMemory": 65536}]
    history = "".join(
        ran(n, 0, T0, waited=10 * n, AcctGroup="bio" if n < 3 else None, **size) for n, size in enumerate(sizes, 1)
    )
    query = "select label, pending_median_seconds from delay_breakdown where dimension in ('acct_group', 'size')"
    assert dict(rows(load(history=history), query)) == {
        "bio": 15, "no group": 40, "1 core": 10, "2 to 7 cores": 25, "2 or more GPUs": 40, "over 8 GiB a core": 50,
    }  # fmt: skip
