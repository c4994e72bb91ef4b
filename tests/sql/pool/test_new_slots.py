import pytest

from tests.databases import rows_of


@pytest.mark.parametrize(
    ("slot", "total", "free"),
    [
        ({"state": "Unclaimed"}, 4, 4),
        ({"state": "Claimed"}, 4, 0),
        ({"state": "Preempting"}, 4, 0),
        ({"state": "Unclaimed", "is_partitionable": True}, 16, 4),
        ({"state": "Unclaimed", "is_offline": True}, 0, 0),
        ({"state": "Unclaimed", "is_backfill": True}, 0, 0),
    ],
)
def test_what_a_slot_adds_to_its_machine(slot, total, free):
    ad = {
        "stream": 1,
        "position": 0,
        "name": "slot1@a",
        "resources": [{"resource": "cpus", "amount": 4.0, "slot_total": 16.0}],
    }
    found = rows_of(
        "new_slots",
        "capacity[1].total, capacity[1].free",
        staged_slots=[ad | slot],
        streams=[{"stream": 1, "form": "machines"}],
    )
    assert found == [(total, free)]
