from condorlake.reports.morning import words
from tests.databases import HOUR, at, rows_of


def record(entry, state, incident, urgency=2, **more):
    said = {"alarm_id": "held-1", "kind": "held", "what": f"as of {entry}", "seen_at": at(entry * HOUR)}
    return said | {"entry": entry, "state": state, "incident": incident, "urgency": urgency, "began_at": at(0)} | more


RECORDS = [
    record(1, "new", 1),
    record(2, "worse", 1, urgency=1),
    record(3, "hidden", 1),
    record(4, "ended", 1, ended_at=at(3 * HOUR)),
    {"entry": 5, "seen_at": at(5 * HOUR)},
    record(6, "new", None, urgency=3),
    record(7, "worse", 7, began_at=at(6 * HOUR)),
]


def test_a_spell_is_one_incident_with_its_highest_urgency():
    assert rows_of("incidents", "began_at, ended_at, urgency", alarm_records=RECORDS) == [
        (at(0), at(3 * HOUR), 1),
        (at(6 * HOUR), None, 2),
    ]
    assert rows_of("incidents", "urgency", {"since": at(4 * HOUR)}, alarm_records=RECORDS) == [2]
    assert rows_of("incidents", "urgency", {"until": at(4 * HOUR)}, alarm_records=RECORDS) == [1]


def test_an_incident_without_length_is_told_by_its_one_time():
    failed = {"what": "DAGs failed", "alarm_id": "dag-1", "began_at": at(0), "ended_at": at(0)}
    said = words.incidents([failed | dict.fromkeys(["owner_names", "jobs", "lost_core_hours"])])
    assert f"    At {at(0):%Y-%m-%d %H:%M}." in said


def test_the_history_has_only_what_a_run_saw():
    assert rows_of("alarm_history", "what", alarm_records=RECORDS) == ["as of 1", "as of 2", "as of 6", "as of 7"]


def test_what_was_last_said_depends_on_the_moment():
    assert rows_of("last_said", "entry", alarm_records=RECORDS) == [7]
    assert rows_of("last_said", "entry", {"until": at(5.5 * HOUR)}, alarm_records=RECORDS) == [5]
    assert rows_of("last_said", "entry", {"until": at(0)}, alarm_records=RECORDS) == []
