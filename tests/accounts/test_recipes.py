"""The cookbook's invoice, post-mortem and "what should we buy" give the values by which their input was made."""

from decimal import Decimal

import pytest

from tests.accounts import shortage
from tests.helpers import T0, cli, ingest, rows, write
from tests.morning import ran
from tests.test_docs import RECIPES

HOUR, DAY = 3600, 86400
QUERY = dict(RECIPES)


def test_the_invoice(tmp_path):
    rates = "[[rate]]\nfrom = 2026-03-01\ncore_hour = 0.03\ngpu_hour = 1.25\n"
    rates += '[[rate]]\nfrom = 2026-03-01\ngroup = "bio"\ncore_hour = 0.01\n'
    # The first of these begins twelve hours before March does.
    history = ran(1, 0, T0, DAY, RequestCpus=4, RequestGPUs=1, AcctGroup="physics")
    history += ran(2, 0, T0, 3 * HOUR, RequestCpus=5, AcctGroup="bio.lab")
    write(tmp_path, {"condorlake.toml": f'timezone = "UTC"\n{rates}', "history": history})
    cli("ingest", "history")
    assert rows("data", QUERY["What does each group owe for a month?"]) == [
        ("2026-02", "physics", 48, 12, None, 48),
        ("2026-03", "bio.lab", 15, 0, Decimal("0.15"), None),
        ("2026-03", "physics", 48, 12, Decimal("16.44"), None),
    ]


def test_the_post_mortem(tmp_path):
    def jobs(cluster, count, first_end, seconds, host, code=0):
        """Every five minutes, in turn for three owners of two groups."""
        people = [
            {"Owner": owner, "AcctGroup": group} for owner, group in (("a", "bio"), ("b", "bio"), ("c", "physics"))
        ]
        more = {"ExitCode": code, "LastRemoteHost": f"slot1@{host}", "Cmd": "run", "RequestCpus": 2}
        return "".join(
            ran(cluster + n % 3, n, T0 + first_end + 300 * n, seconds, **people[n % 3], **more) for n in range(count)
        )

    before = jobs(1, 1, -9 * HOUR, 600, "n1", code=1) + jobs(10, 120, -10 * HOUR, 600, "n1")
    cli("ingest", write(tmp_path / "one", {"history": before + jobs(20, 30, -3 * HOUR, 18, "bad", code=127)}))
    later = jobs(30, 60, 2 * DAY, 600, "bad") + jobs(40, 1, 2 * DAY, 600, "n1", code=1)
    cli("ingest", write(tmp_path / "two", {"history": later}))
    found = rows("data", QUERY["What did the latest incident cost, and whom?"])
    times = T0 - 3 * HOUR - 18, T0 - 3 * HOUR + 29 * 300
    assert {(what, began.timestamp(), ended.timestamp()) for what, began, ended, *_ in found} == {
        ("Black hole: bad", *times)
    }
    assert [row[3:] for row in found] == [
        ("bio", "bad", 20, pytest.approx(0.2)),
        ("physics", "bad", 10, pytest.approx(0.1)),
    ]


def test_what_to_buy(tmp_path):
    """For 30 hours all 8 GPUs are taken. Three more are waited for in 25 of those hours, and nine in the last five."""
    history = ran(1, 0, T0 + 30 * HOUR, 30 * HOUR, 0, RequestGPUs=8)
    history += ran(2, 0, T0 + 40 * HOUR, 10 * HOUR, 30 * HOUR, RequestGPUs=3)
    history += ran(3, 0, T0 + 31 * HOUR, HOUR, 5 * HOUR, RequestGPUs=6)
    files = {
        f"machines.{hour}": "".join(
            shortage.machine(name, (15, gpus * (hour >= 30), gib), T0 + hour * HOUR + 60)
            for name, (_, gpus, gib) in shortage.MACHINES.items()
        )
        for hour in range(40)
    }
    ingest("data", write(tmp_path / "in", files | {"history": history}))
    assert rows("data", QUERY["What should we buy?"]) == [
        ("gpus", 8, 30, 40, 3, 9),
        ("cpus", 128, 0, 40, None, None),
        ("memory", 512, 0, 40, None, None),
    ]
