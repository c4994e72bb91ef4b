import msgspec
import pytest

from condorlake.parsers.forgotten.orders import Orders


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("ann", "ann", "X"),
        ("ann", "/home/ann/ann_run.log by ann@example.org", "/home/X/X_run.log by X@example.org"),
        ("ann", "planned ann2 Ann joann nan annä", "planned ann2 Ann joann nan annä"),
        ("ann", "ann.lee and ann.log", "ann.lee and X.log"),
        ("j.doe-2", "(j.doe-2) jxdoe-2", "(X) jxdoe-2"),
        ("zoë", "für zoë.", "für X."),
    ],
)
def test_a_name_is_found_as_a_word_without_having_been_stored(name, text, expected):
    orders = Orders("key")
    stand_in = orders.add(name, 0).stand_in
    assert name.encode() not in msgspec.json.encode(orders)
    orders.spare(name, ["ann.lee", "bob"])
    assert orders.without_names(text) == expected.replace("X", stand_in)


def test_each_lake_has_its_own_stand_ins():
    assert Orders("one").stand_in("ann") == Orders("one").stand_in("ann") != Orders("two").stand_in("ann")
