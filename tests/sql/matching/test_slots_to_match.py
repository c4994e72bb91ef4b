from tests.databases import DAY, at, rows_of


def test_a_lone_ad_and_a_machine_not_heard_from_for_a_day_offer_no_slot():
    machines = [("fresh", 0, False), ("lone", 0, True), ("old", -DAY - 1, False)]
    snapshots = [
        {"machine": name, "stream": number, "dump": 1, "is_stray": is_stray, "snapshot_at": at(when)}
        for number, (name, when, is_stray) in enumerate(machines)
    ]
    slots = [{name: value for name, value in own.items() if name != "snapshot_at"} for own in snapshots]
    assert rows_of("slots_to_match", "stream", machine_snapshots=snapshots, slot_records=slots) == [0]
