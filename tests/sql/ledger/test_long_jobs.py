"""Jobs that outlive a schedd, run several times, or wait before they exist. Times are in seconds after T0."""

import msgspec
import pytest

from condorlake.config import Attributes
from tests.helpers import T0, UTC, epoch, event, execute, finished, life, one, queued, rows, submit, terminate

HOUR = 3600
HOURS = "select round(sum(core_hours), 2), round(sum(estimated_core_hours), 2) from usage_daily"
OUTCOMES = "select list(outcome order by attempt) from job_attempts"
# Evicted after two hours, started again at hour 3, and reconnected to at hour 13 by a schedd that had saved its time.
RECONNECTED = {
    "JobStartDate": T0, "JobCurrentStartDate": T0 + 3 * HOUR, "NumJobStarts": 2, "NumShadowStarts": 3,
    "NumJobReconnects": 1,
}  # fmt: skip
FIRST = epoch(1, 1, 0, 2 * HOUR, VacateReasonCode=1011, RemoteWallClockTime=0)


def at(hour):
    return T0 + hour * HOUR


@pytest.mark.parametrize(
    ("latest", "outcome"),
    [
        (queued(1, JobStatus=2, ShadowBday=at(13), RemoteWallClockTime=12 * HOUR, ServerTime=at(15), **RECONNECTED), "running"),
        (
            queued(
                1, JobStatus=5, LastJobStatus=2, EnteredCurrentStatus=at(15), RemoteWallClockTime=14 * HOUR,
                LastRemoteWallClockTime=2 * HOUR, ServerTime=at(20), **RECONNECTED,
            ),
            "held",
        ),
        (
            finished(1, CompletionDate=at(15), RemoteWallClockTime=14 * HOUR, LastRemoteWallClockTime=2 * HOUR, **RECONNECTED),
            "succeeded",
        ),
    ],
    ids=["running", "held", "completed"],
)  # fmt: skip
def test_a_second_attempt_that_was_reconnected_to_counts_once(load, latest, outcome):
    assert one(load(ads=latest), HOURS) == (14, 2)
    db = load(ads=latest, epoch_history=FIRST)
    assert one(db, HOURS) == (14, 0)
    assert rows(db, "select attempt, outcome from job_attempts order by 1") == [(1, "evicted"), (2, outcome)]


def test_a_job_that_is_removed_while_held_keeps_the_time_of_its_reconnected_attempt(load):
    sums = {"RemoteWallClockTime": 14 * HOUR, "LastRemoteWallClockTime": 2 * HOUR, "NumHolds": 1}
    removed = finished(
        1, JobStatus=3, LastJobStatus=5, CompletionDate=0, EnteredCurrentStatus=at(90), **sums, **RECONNECTED
    )
    second = epoch(1, 3, 3 * HOUR, 15 * HOUR, NumJobReconnects=1, NumJobStarts=2, HoldReasonCode=1)
    db = load(history=removed, epoch_history=FIRST + second)
    assert rows(db, "select outcome, slot_seconds / 3600 from job_attempts order by attempt") == [
        ("evicted", 2),
        ("held", 12),
    ]
    assert one(db, HOURS) == (14, 0)
    assert one(load(history=removed, epoch_history=second), HOURS) == (14, 2)
    assert one(load(history=removed), HOURS)[0] == 14


def test_a_snapshot_that_saw_the_hold_outweighs_a_later_one(load):
    ran = {"JobCurrentStartDate": T0, "NumJobStarts": 1, "RemoteWallClockTime": HOUR}
    held = queued(1, JobStatus=5, LastJobStatus=2, EnteredCurrentStatus=at(1), ServerTime=at(2), **ran)
    released = queued(1, LastJobStatus=5, EnteredCurrentStatus=at(20), ServerTime=at(26), **ran)
    assert one(load(first=held, second=released), OUTCOMES) == ["held"]


@pytest.mark.parametrize(("holds", "outcome"), [(None, "evicted"), (1, "held")])
def test_the_next_record_tells_whether_a_code_for_a_hold_led_to_one(load, holds, outcome):
    records = epoch(1, 1, 0, 100, VacateReasonCode=34) + epoch(1, 2, 200, 300, ExitCode=0, NumHolds=holds)
    assert one(load(epoch_history=records), OUTCOMES) == [outcome, "succeeded"]


def test_where_records_do_not_say_why_only_the_attempt_before_a_hold_was_held(load):
    records = [epoch(1, n, 200 * n, 200 * n + 100, VacateReasonCode=0, NumHolds=int(n > 2)) for n in (1, 2, 3)]
    db = load(epoch_history="".join(records) + epoch(1, 4, 900, 990, ExitCode=0, NumHolds=1))
    assert one(db, OUTCOMES) == ["evicted", "held", "evicted", "succeeded"]


@pytest.mark.parametrize(
    ("between", "outcome"),
    [("", "evicted"), (event(12, 1, 200, "Job was held.", "\tmemory", "\tCode 34 Subcode 102"), "held")],
)
def test_in_a_log_only_a_hold_event_makes_a_hold(load, between, outcome):
    vacated = event(4, 1, 100, "Job was evicted. Code 34 Subcode 102", "\t(0) CPU times")
    log = submit(1, 0) + execute(1, 10) + vacated + between + execute(1, 300) + terminate(1, 400)
    assert one(load(log=log), OUTCOMES) == [outcome, "succeeded"]


def test_a_rate_of_evictions_is_unknown_only_where_unrecorded_attempts_could_change_it(load):
    ran = {"JobStartDate": T0, "JobCurrentStartDate": T0 + 50, "RemoteWallClockTime": 90, "LastRemoteWallClockTime": 50}
    once = "".join(finished(n, NumJobStarts=1, LastRemoteHost="n.a.example.org", **ran) for n in range(1, 5))
    rates = "select site, eviction_rate from site_health order by 1"
    assert rows(load(history=once), rates) == [("a.example.org", 0)]

    twice = finished(5, NumJobStarts=2, LastRemoteHost="n.a.example.org", **ran)
    recorded = "".join(
        epoch(6, n, 100 * n, 100 * n + 90, RemoteHost="n.b.example.org", **end)
        for n, end in ((1, {"VacateReasonCode": 1011}), (2, {"ExitCode": 0}))
    )
    assert rows(load(history=once + twice, epochs=recorded), rates) == [("a.example.org", None), ("b.example.org", 0.5)]


CHARGED = [
    ({}, (None, "ann")),
    ({"AccountingGroup": "ann"}, (None, "ann")),
    ({"AccountingGroup": "cy"}, (None, "cy")),
    ({"AccountingGroup": "group_bio"}, ("group_bio", "ann")),
    ({"AccountingGroup": "bio.lab.cy"}, ("bio.lab", "cy")),
    ({"AccountingGroup": "bio.cy.lee", "Owner": "cy.lee"}, ("bio", "cy.lee")),
    ({"AccountingGroup": "Bio.cy.lee", "AcctGroup": "bio"}, ("bio", "cy.lee")),
    ({"AccountingGroup": "bio.fast.cy", "AcctGroup": "bio", "AcctGroupUser": "cy"}, ("bio.fast", "cy")),
    ({"AccountingGroup": "bio.dee", "AcctGroup": "chem", "AcctGroupUser": "cy"}, ("bio", "dee")),
    ({"AcctGroup": "Bio"}, ("bio", "ann")),
]


def test_group_and_user_are_those_that_the_negotiator_charges_unless_the_settings_say_otherwise(load):
    history = "".join(finished(n, **attributes) for n, (attributes, _) in enumerate(CHARGED))
    query = "select acct_group, acct_user from jobs order by cluster_id"
    assert rows(load(history=history), query) == [charged for _, charged in CHARGED]
    own = msgspec.structs.replace(UTC, attributes=Attributes(acct_group=("AcctGroup",), acct_user=("Owner",)))
    assert rows(load(history=history, settings=own), query)[-2:] == [("chem", "ann"), ("Bio", "ann")]


FACTORY = event(35, (1, -1), 0, "Cluster submitted from host: <192.0.2.1:9618?alias=ap1>")
MATERIALIZED = life((1, 7), start=5000)


@pytest.mark.parametrize(
    ("files", "seconds"),
    [
        (
            {"log": MATERIALIZED, "history": finished(1, 7, JobCurrentStartDate=T0 + 5010, CompletionDate=T0 + 5110)},
            5010,
        ),
        ({"log": FACTORY + MATERIALIZED}, 5010),
        # That factory had ended, so this is another cluster of the same number.
        ({"log": FACTORY + event(36, (1, -1), 60, "Cluster removed") + MATERIALIZED}, 10),
    ],
)
def test_a_job_that_is_materialized_late_has_waited_since_its_submission(load, files, seconds):
    assert one(
        load(files), "select job_attempts.pending_seconds, job_delays.pending_seconds from job_attempts, job_delays"
    ) == (seconds, seconds)
