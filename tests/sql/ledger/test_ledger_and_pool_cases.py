"""Small inputs, each with a query and its right rows. tests/fixtures/README.md says where they come from."""

import json

import pytest

from tests.databases import database
from tests.helpers import FIXTURES, rows

CASES = {
    f"{file.parent.name}/{case['name']}": case
    for file in sorted(FIXTURES.glob("*/cases.json"))
    for case in json.loads(file.read_text())
}


@pytest.mark.parametrize("name", CASES)
def test_an_input_gives_its_right_rows(name):
    with database(FIXTURES / name) as db:
        assert [list(row) for row in rows(db, CASES[name]["sql"])] == CASES[name]["wanted"], CASES[name]["special"]
