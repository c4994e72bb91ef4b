import pytest

from condorlake.warehouse.connection import narrow
from tests.databases import DAY, at, warehouse_of
from tests.helpers import rows


@pytest.mark.parametrize(
    ("variables", "days"),
    [
        ({}, [1, 2, 3, None]),
        ({"since": at(DAY)}, [2, 3]),
        ({"until": at(DAY)}, [1, 2]),
        ({"since": "infinity"}, [None]),
    ],
)
def test_a_day_passes_if_any_part_of_it_does(variables, days):
    with warehouse_of() as db:
        narrow(db, **variables)
        query = "select day(own) from unnest(['2026-03-01', '2026-03-02', '2026-03-03', null]::date[]) days (own) where is_day_in_period(own)"
        assert [day for (day,) in rows(db, query)] == days
