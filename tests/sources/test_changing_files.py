"""However a file reaches us, the rows are those of one clean run, or the gap is named."""

import gzip
import os
import random
import shutil
import time
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from condorlake import repair, run
from condorlake.sources import chunks
from condorlake.sources.files import tasks as files
from condorlake.sources.files.discover import Place
from condorlake.sources.harvest import Request
from condorlake.tasks import run_in_threads
from tests.databases import database
from tests.helpers import (
    SAMPLE,
    T0,
    UTC,
    contents,
    dagman_out,
    finished,
    ingest,
    life,
    node_job,
    one,
    queued,
    rows,
    submit,
    write,
)

pytestmark = pytest.mark.slow

ISSUES = "select kind, parse_filename(path), reason[:22] from ingest_issues order by all"
RELATIONS = ["jobs", "job_runs", "job_ads", "queue_snapshots", "events", "job_delays", "job_attempts", "resource_usage"]


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def jobs(*clusters):
    return "".join(map(finished, clusters))


def test_growth_half_written_records_rotation_and_gzip(tmp_path):
    folder = write(
        tmp_path / "in",
        {"history": jobs(1, 2) + jobs(3)[:70], "job.log": life(1).replace("Job", "Job" + " " * 2000) + life(2)[:30]},
    )
    ingest("data", folder)
    assert one("data", "select (select count(*) from jobs), (select count(*) from events)") == (2, 3)

    append(folder / "history", jobs(3)[70:] + jobs(4))
    (folder / "history").rename(folder / "history.20260301T120000")
    write(folder, {"history": jobs(5)})
    append(folder / "job.log", life(2)[30:])
    counts = ingest("data", folder).batch.runs[0]
    assert (counts.ads, counts.events) == (3, 3)

    write(folder, {"old.gz": gzip.compress((folder / "job.log").read_bytes() + life(3).encode())})
    (folder / "job.log").unlink()
    assert ingest("data", folder).batch.runs[0].events == 3
    with database(folder) as clean:
        assert contents("data", RELATIONS) == contents(clean, RELATIONS)
    assert rows("data", ISSUES) == []
    assert one("data", "select records from source_files where path like '%old.gz'") == 9


def test_a_named_file_is_followed_into_its_rotation(tmp_path):
    history = write(tmp_path, {"history": jobs(1)}) / "history"
    ingest("data", history)
    append(history, jobs(2))
    history.rename(tmp_path / "history.20260301T120000")
    write(tmp_path, {"history": jobs(3)})
    ingest("data", history)
    assert one("data", "select count(*) from jobs") == 3
    assert rows("data", ISSUES) == []


def test_truncated_and_refilled_or_edited_in_place(tmp_path):
    many = range(1, 40)
    folder = write(tmp_path / "in", {"a.log": life(1), "history": jobs(*many), "x.dag.nodes.log": life(5)})
    ingest("data", folder)
    before = (folder / "history").stat()
    edited = jobs(*many[:-1]) + finished(many[-1], ExitCode=7)
    write(folder, {"a.log": life(2) + life(3), "history": edited, "x.dag.nodes.log": life(6)})
    os.utime(folder / "history", ns=(before.st_atime_ns, before.st_mtime_ns))
    ingest("data", folder)
    assert one("data", "select count(*), max(exit_code) from jobs") == (39, 7)
    assert one("data", "select list(cluster_id order by cluster_id) from job_delays") == [1, 2, 3, 5, 6]
    assert rows("data", ISSUES) == [
        ("gap", "a.log", "truncated, replaced or"),
        ("gap", "history", "edited in place: read "),
    ]


def test_a_rotation_between_the_search_and_the_read(tmp_path):
    folder = write(tmp_path / "in", {"history": jobs(1, 2)})

    def rotating(tasks, retries):
        (folder / "history").rename(folder / "history.1")
        write(folder, {"history": jobs(3)})
        return run_in_threads(tasks, retries)

    run.run(tmp_path / "data", UTC, Request("ingest", (Place(str(folder)),)), runner=rotating)
    ingest("data", folder)
    assert rows("data", "select cluster_id from jobs order by 1") == [(1,), (2,), (3,)]


def test_a_dump_read_while_it_was_being_written(tmp_path):
    dump = queued(1) + queued(2, RequestMemory=2048)
    folder = write(tmp_path / "in", {"dump": dump[: dump.index("2048") + 2]})
    ingest("data", folder)
    write(folder, {"dump": dump})
    ingest("data", folder)
    assert rows("data", "select cluster_id, request_memory_mb from queue_snapshots order by 1") == [
        (1, None),
        (2, 2048),
    ]
    before = contents("data")
    repair.rebuild(tmp_path / "data", UTC)
    assert contents("data") == before


def test_what_comes_later_corrects_what_came_before(tmp_path):
    folder = write(
        tmp_path / "in", {"log": submit(1, "03/01 12:00:00") + submit(2, "03/01 12:00:00")}, modified=T0 + 400 * 86400
    )
    ingest("data", folder)
    assert rows("data", "select distinct schedd, year(event_at) from events") == [("ap1", 2027)]
    append(folder / "log", submit(3, 60))
    ingest("data", folder)
    ingest("data", write(folder, {"history": finished(1, schedd="main@ap1")}))
    assert rows("data", "select distinct schedd, year(event_at) from events") == [("main@ap1", 2026)]
    assert rows("data", "select jobmanager, submitted from jobmanager_summary") == [("main@ap1", 3)]


def test_an_earlier_execution_outlives_its_files(tmp_path):
    first = {
        "x.dag": "JOB A s",
        "s": "error = err\nqueue",
        "err": "first words",
        "x.dag.nodes.log": life(1, code=1, node="A"),
    }
    folder = write(tmp_path / "run", first | {"x.dag.dagman.out": dagman_out(*node_job("A", 1, 1))})
    ingest("data", folder)
    rerun = dagman_out(*node_job("A", 2, 2), cluster=10, start=900)
    write(
        folder,
        {"err": "second words", "x.dag.nodes.log": life(2, code=2, node="A", start=900), "x.dag.dagman.out": rerun},
    )
    ingest("data", folder)
    assert rows("data", "select execution, evidence from dag_attempts order by 1") == [
        (1, "first words"),
        (2, "second words"),
    ]
    assert rows("data", "select cluster_id, is_replanned from job_delays order by 1") == [(1, True), (2, False)]
    before = contents("data")
    shutil.rmtree(folder)
    repair.rebuild(tmp_path / "data", UTC)
    assert contents("data") == before


RECORDED = {
    "history": (SAMPLE / "history/ap2/history", b"\n*** "),
    "epoch_history": (SAMPLE / "history/ap2/epoch_history", b"\n*** "),
    **{
        f"{name}.log": (SAMPLE / f"userlogs/{name}.log", None)
        for name in ("plain_ap2", "hold_release", "legacy", "xml", "json")
    },
}


def _read_recording():
    texts = {name: path.read_bytes() for name, (path, _) in RECORDED.items()}
    return texts | {path.name: path.read_bytes() for path in SAMPLE.glob("eventlog/EventLog.[45]")}


@pytest.fixture(scope="module")
def one_shot(tmp_path_factory):
    with database(write(tmp_path_factory.mktemp("whole"), _read_recording(), T0 + 300 * 86400)) as db:
        return contents(db, RELATIONS)


@settings(max_examples=int(os.environ.get("CONDORLAKE_FUZZ_EXAMPLES", "120")) // 30)
@given(st.integers(0, 2**32))
def test_any_pieces_and_rotations_give_the_one_shot_result(one_shot, tmp_path, monkeypatch, seed):
    rng, work = random.Random(seed), Path(mkdtemp(dir=tmp_path))
    monkeypatch.setattr(chunks, "CHUNK_BYTES", rng.choice((9000, 50_000, 1 << 20)))
    monkeypatch.setattr(files, "PIECE_BYTES", rng.choice((60_000, 1 << 24)))
    folder, left, rounds = write(work / "in", {}), _read_recording(), 4
    for round_ in range(rounds):
        for name, rest in left.items():
            cut = len(rest) if round_ == rounds - 1 else rng.choice((0, rng.randrange(len(rest) + 1)))
            banner = RECORDED.get(name, (None, None))[1]
            is_rotated = banner and banner in rest[:cut] and rng.random() < 0.5
            if is_rotated:  # HTCondor rotates between records
                cut = rest.index(b"\n", rest.rindex(banner, 0, cut) + 1) + 1
            with (folder / name).open("ab") as file:
                file.write(rest[:cut])
            os.utime(folder / name, (T0 + 300 * 86400,) * 2)
            left[name] = rest[cut:]
            if is_rotated:
                rotated = (folder / name).rename(folder / f"{name}.2026010{round_}T000000")
                if rng.random() < 0.5:
                    rotated.with_name(rotated.name + ".gz").write_bytes(gzip.compress(rotated.read_bytes()))
                    rotated.unlink()
        ingest(work / "data", folder)
    assert contents(work / "data", RELATIONS) == one_shot
    assert rows(work / "data", "from ingest_issues where kind <> 'unresolved'") == []


def test_a_global_log_whose_header_is_rewritten_at_rotation(tmp_path):
    whole = (SAMPLE / "eventlog/EventLog.5").read_bytes()
    header, _, events = whole.partition(b"\n")
    young = (header.partition(b" size=")[0] + b" size=0 events=0").ljust(len(header)) + b"\n" + events[:5000]
    folder = write(tmp_path / "in", {"EventLog": young})
    first = ingest("data", folder).batch.runs[0].events
    (folder / "EventLog").unlink()
    second = ingest("data", write(folder, {"EventLog.old": whole})).batch.runs[0].events
    assert first + second == one("data", "select count(*) from events") == whole.count(b"\n...\n")


def test_a_record_that_will_never_be_finished_is_named_until_it_is(tmp_path):
    torn = jobs(1) + jobs(2)[:70]
    whole = '[\n{\n"ClusterId": 5, "ProcId": 0, "JobStatus": 1\n}\n,\n{\n"ClusterId": 6, "ProcId": 0, "JobStatus": 1\n}\n]\n'
    settled = {"history.20260301T120000": torn, "packed": gzip.compress(torn.encode()), "q.json": whole[:-20]}
    folder = write(tmp_path / "in", settled | {"history": torn, "q.long": queued(7)[:-5]})
    write(folder, {"old.log": life(1)[:-9]}, modified=time.time() - 86400)
    ingest("data", folder)
    named = "select list(parse_filename(path) order by path) from ingest_issues where reason like 'unfinished%'"
    assert one("data", named) == ["history.20260301T120000", "old.log", "packed", "q.json", "q.long"]
    ingest("data", write(folder, {"q.json": whole, "q.long": queued(7), "old.log": life(1)}))
    assert one("data", named) == ["history.20260301T120000", "packed"]
    repair.rebuild(tmp_path / "data", UTC)
    assert one("data", named) == ["history.20260301T120000", "packed"]


def test_a_record_that_is_finished_and_rotated_away_is_no_longer_named(tmp_path):
    whole = jobs(1) + jobs(2)
    folder = write(tmp_path / "in", {"history": whole[:-70]}, modified=time.time() - 86400)
    named = "select count(*) from ingest_issues where reason like 'unfinished%'"
    alarms = "select count(*) from attention where what = 'Source was read in part'"
    ingest("data", folder)
    assert (one("data", named), one("data", alarms)) == (1, 1)
    (folder / "history").write_text(whole)
    (folder / "history").rename(folder / "history.20260301T120000")
    ingest("data", folder)
    assert (one("data", "select count(*) from jobs"), one("data", named), one("data", alarms)) == (2, 0, 0)
