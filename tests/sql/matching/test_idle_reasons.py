import random

import classad2
import msgspec

from condorlake.config import Alerts
from condorlake.parsers import limits
from tests.databases import at, database, queue_of, rows_of
from tests.helpers import FIXTURES, T0, UTC, Raw, ad, cli, contents, ingest, queued, rows, slot, write

REASONS = "select cluster_id, matching_slots, is_unmatchable, waits_for from idle_reasons order by 1"


def wants(cluster, requirements, **more):
    return queued(cluster, Requirements=Raw(requirements), **more)


def offers(name, start="true", **more):
    return slot(
        f"slot1@{name}", **{"State": "Unclaimed", "Cpus": 1} | more, Start=Raw(start), Requirements=Raw("START")
    )


def test_impossible_requirements():
    with database(FIXTURES / "faults" / "morning" / "impossible-requirements") as db:
        assert rows(db, "select cluster_id, matching_slots, is_unmatchable, reason from idle_jobs order by 1") == [
            (8, 0, True, 'no slot meets OpSysAndVer == "CentOS6"'),
            (11, 0, True, "no slot meets countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs"),
        ]


def test_the_clause_to_blame(load):
    slots = offers("a", Big=True) + offers("b", Fast=True) + offers("c", 'Cpus > 0 && TARGET.Owner == "bob"', Rare=True)
    jobs = wants(1, "Cpus > 0 && Big && Fast") + wants(2, "Rare") + wants(3, 'Cpus > 0 && (X || Name == "&&)")')
    assert rows(load(status=slots, queue=jobs), "select reason from idle_reasons order by cluster_id") == [
        ("no slot meets Big && Fast",),
        ('every slot that it could use refuses it, by TARGET.Owner == "bob"',),
        ('no slot meets (X || Name == "&&)")',),
    ]


def test_a_job_that_needs_no_slot_is_not_called_unmatchable(load):
    vanilla, scheduler, grid, local = 5, 7, 9, 12
    jobs = "".join(wants(universe, "Far", JobUniverse=universe) for universe in (vanilla, scheduler, grid, local))
    db = load(status=offers("a"), queue=jobs)
    assert rows(db, "select cluster_id from idle_reasons where is_unmatchable") == [(vanilla,)]


def test_what_cannot_be_known_is_null(load):
    slots = offers("a") + offers("desktop", "KeyboardIdle > 900", KeyboardIdle=3, Desk=True)
    jobs = (
        wants(1, "Far", DESIRED_Sites="T2_X") + wants(2, "Far", WantFlocking=True) + wants(3, "true", JobUniverse=9)
        + wants(4, "random(2) == 1") + wants(5, "Desk") + wants(6, "Loop", Loop=Raw("Loop + Loop")) + wants(7, "Far")
    )  # fmt: skip
    assert [row[1:3] for row in rows(load(status=slots, queue=jobs), REASONS)] == [
        *[(None, None)] * 4,
        (0, None),
        (None, None),
        (0, True),
    ]
    flocking = msgspec.structs.replace(UTC, alerts=Alerts(has_other_slots=True))
    for db in (
        load(status=slots, queue=wants(7, "Far"), settings=flocking),
        load(status=offers("pilot", GLIDEIN_ToDie=T0 + 9000), queue=wants(7, "Far")),
        load(status=slots, queue=wants(7, "Far", ServerTime=T0 + 3 * 86400)),
    ):
        assert rows(db, REASONS) == [(7, None, None, None)]


def test_quota_and_share(load):
    def account(name, **more):
        return ad(MyType="Accounting", Name=name, LastUpdate=T0, **more) + "\n"

    accounts = (
        account("full", IsAccountingGroup=True, EffectiveQuota=8, WeightedResourcesUsed=8)
        + account("ann@x", Priority=90000) + account("bob@x", Priority=500)
    )  # fmt: skip
    jobs = wants(1, "Free", AcctGroup="full") + wants(2, "Free") + wants(3, "!Free") + wants(4, "!Free", Owner="bob")
    db = load(status=offers("a", Free=True) + offers("b", State="Claimed", Free=False), queue=jobs, accounts=accounts)
    assert [row[3] for row in rows(db, REASONS)] == ["quota", "negotiator", "share", "busy"]


def test_shapes_beyond_the_budget_are_unknown(load, monkeypatch):
    monkeypatch.setattr(limits, "MATCHING_STEPS", 100)
    jobs = "".join(wants(n, f"Cpus > {n}") for n in range(1, 60))
    found = rows(load(status=offers("a") + offers("b"), queue=jobs), "select distinct is_unmatchable from idle_reasons")
    assert set(found) == {(True,), (None,)}


def test_counts_are_those_of_matching_whole_ads_pair_by_pair(load):
    pick = random.Random(1)

    def term():
        return pick.choice(["TARGET.", "MY.", "", ""]) + pick.choice("ABCD") if pick.random() < 0.7 else value()

    def value():
        return pick.choice(["0", "1", "2", "2.5", "-1", '"x"', '"X"', '"y && ("', "true", "false", "undefined"])

    def expression(depth):
        if not depth:
            return f"{term()} {pick.choice(['<', '<=', '>', '>=', '==', '!=', '=?=', '=!=', '+ 1 >'])} {term()}"
        form = pick.choice(
            ["{} && {}", "({}) && ({})", "{} || {}", "({} || {})", "{} ? {} : true", "!({})", "{}", "{}"]
        )
        return form.format(expression(depth - 1), expression(depth - 1))

    def attributes():
        return {name: Raw(value()) for name in pick.sample("ABCD", 3)}

    slots = [offers(f"n{n}", pick.choice(["true", expression(1)]), **attributes()) for n in range(40)]
    jobs = [wants(n, expression(n % 3), **attributes()) for n in range(1, 301)]
    whole_slots = [classad2.parseOne(text, classad2.ParserType.Old) for text in slots]
    expected = [sum(map(classad2.parseOne(text, classad2.ParserType.Old).symmetricMatch, whole_slots)) for text in jobs]
    assert sum(map(bool, expected)) > 50
    found = rows(load(status="".join(slots), queue="".join(jobs)), REASONS)
    assert [row[1:3] for row in found] == [(count, not count) for count in expected]


def test_new_slots_judge_the_old_queue_and_a_rebuild_agrees(tmp_path):
    folder = write(tmp_path / "in", {"queue": wants(1, "New"), "status": offers("a") + offers("b")})
    ingest("data", folder)
    assert rows("data", REASONS) == [(1, 0, True, "requirements")]
    ingest("data", write(folder, {"more": offers("c", New=True) + offers("d")}))
    assert rows("data", REASONS) == [(1, 1, False, "negotiator")]
    nightly = contents("data", ["idle_reasons", "internal.newest_records"])
    cli("rebuild", "--data", "data")
    assert contents("data", list(nightly)) == nightly


def test_a_group_is_at_its_quota_in_whatever_letter_case_the_settings_give_it():
    place = {"stream": 1, "position": 0}
    found = rows_of(
        "idle_reasons",
        "waits_for",
        **queue_of([place | {"status": "idle", "acct_group": "Physics"}]),
        job_matches=[place | {"fitting_slots": 1, "matching_slots": 1, "free_slots": 1}],
        machine_snapshots=[{"snapshot_at": at(0)}],
        share_records=[{"name": "PHYSICS", "is_group": True, "quota": 4, "in_use": 4, "sampled_at": at(0)}],
    )
    assert found == ["quota"]
