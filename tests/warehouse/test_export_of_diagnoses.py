"""A large job_diagnoses is exported in ranges of clusters, and a range only when one of its rows may have changed."""

from pathlib import Path

import pytest

from condorlake.export import Selection, export
from condorlake.export.relation import Relation
from tests.helpers import T0, UTC, cli, life, queued, rows, write
from tests.morning import ran

DAY = 86400


def ended(cluster, code, second, host="n1", proc=0):
    return ran(cluster, proc, T0 + second, seconds=5, ExitCode=code, LastRemoteHost=f"slot1@{host}", Cmd="run.sh")


@pytest.mark.slow
def test_the_files_hold_the_view_night_after_night(edit, monkeypatch):
    edit("sql/diagnosis/views/job_diagnoses_parts.sql", "100000", "3")
    worked_out, write_shown = [], Relation._write_shown
    monkeypatch.setattr(Relation, "_write_shown", lambda *given: (worked_out.append(1), write_shown(*given))[1])

    def night(text):
        worked_out.clear()
        cli("ingest", write(Path("in"), {f"night{len(list(Path('in').glob('*')))}": text}), "--timezone", "UTC")
        export(Path("data").resolve(), UTC, selection=Selection(["job_diagnoses"]))
        found = rows("data", "from job_diagnoses order by all")
        assert found and rows("data", "from 'data/export/job_diagnoses/*.parquet' order by all") == found
        return len(worked_out), len(list(Path("data/export/job_diagnoses").iterdir()))

    assert (
        night(ended(1, 1, 0) + ended(5000, 1, 0)) == (1, 1) and Path("data/export/job_diagnoses/all.parquet").exists()
    )
    assert night("".join(ended(first + n, 1, DAY, f"n{n}") for first in (10, 5010, 9010) for n in range(2))) == (3, 3)
    # A sibling that succeeds, a log's events, and a hold that comes and goes each touch one range.
    assert night(ended(5000, 0, 4 * DAY, proc=1)) == (1, 3)
    assert night(life(9020, code=1, start=4 * DAY)) == (1, 3)
    assert night(queued(20, JobStatus=5, HoldReason="why", ServerTime=T0 + 5 * DAY))[0] <= 2
    assert night(queued(20, ServerTime=T0 + 6 * DAY))[0] <= 2

    # An incident that is found only now covers a job that was exported as its owner's fault.
    advice = "select advice like '%on bad while%' from 'data/export/job_diagnoses/*.parquet' where cluster_id = 2000"
    night(ended(2000, 1, 9 * DAY, "bad"))
    assert rows("data", advice) == [(False,)]
    night(
        "".join(
            ended(20_000 + n, int(n < 40), 9 * DAY + 20 * (n % 40), "bad" if n < 40 else f"n{n % 5}")
            for n in range(100)
        )
    )
    assert rows("data", advice) == [(True,)]
