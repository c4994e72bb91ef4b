"""A DAG's large files are stored in pieces. The rows must be those that storing them whole gives."""

import shutil

import pyarrow.parquet as pq
import pytest

from condorlake import data_folder, repair
from condorlake.config import Attributes, Settings
from condorlake.errors import Failure
from condorlake.lake import upkeep
from condorlake.lake.store import Lake
from condorlake.parsers.dags import pieces
from condorlake.parsers.dags.files import File
from tests.helpers import T0, UTC, cli, contents, dagman_out, ingest, node_job, one, rows, write
from tests.lake.access_points import AccessPoint

RELATIONS = ["dag_runs", "dag_executions", "dag_nodes", "dag_edges", "dag_attempts", "dag_critical_path"]
DAG = "".join(f"JOB node{at} node.sub\nPARENT node{at} CHILD node{at + 1}\n" for at in range(199)) + "JOB node199 n\n"
DONE = "select done_nodes from dag_runs"


def out(nodes, status=None, **more):
    lines = (line for at in range(nodes) for line in node_job(f"node{at}", 100 + at))
    return dagman_out(*lines, status=status, **more)


def night(tmp_path, text, folder="run", data="data"):
    write(tmp_path / folder, {"x.dag": DAG, "x.dag.dagman.out": text})
    ingest(data, tmp_path / folder)


def stored(tmp_path):
    files = (tmp_path / "data/lake" / part.file for part in Lake(tmp_path / "data/lake").read().state.parts)
    return "".join(text for file in files for text in pq.read_table(file)["text"].to_pylist())


def compact(tmp_path):
    lake, held = data_folder.open_lake(tmp_path / "data")
    upkeep.compact(lake, held, held.state.batch)


@pytest.mark.slow
def test_each_line_is_stored_about_once_and_all_ways_to_load_give_the_rows_of_one_reading(tmp_path):
    whole = out(200, status=0)
    for text, done in ((out(40), 40), (out(80)[:-30], 79), (out(80), 80), (out(120), 120)):
        night(tmp_path, text)
        assert one("data", DONE) == done
    compact(tmp_path)
    night(tmp_path, whole)
    assert stored(tmp_path).count("JOB node7 ") == 1 and stored(tmp_path).count("Node node7 job proc") == 1
    assert len(stored(tmp_path)) < len(DAG) + len(whole) + 1000

    ingest("once", tmp_path / "run")
    expected = contents("once", RELATIONS)
    assert contents("data", RELATIONS) == expected and one("data", DONE) == 200
    repair.rebuild(tmp_path / "data", UTC)
    assert contents("data", RELATIONS) == expected


@pytest.mark.slow
def test_pieces_give_the_rows_of_whole_files_through_truncation_rewriting_and_a_move(tmp_path, monkeypatch):
    again = out(60) + out(30, cluster=10, start=9000)
    series = [("run", text) for text in (out(40), out(80), out(50), out(60), again, out(45, cluster=11, start=20000))]
    series += [(folder, out(count, cluster=11, start=20000)) for folder, count in (("run", 70), ("b", 80), ("b", 90))]
    for folder, text in series:
        if folder == "b" and (tmp_path / "run").exists():
            (tmp_path / "run").rename(tmp_path / "b")
            compact(tmp_path), compact(tmp_path)  # the second retires the readings at the old path
        night(tmp_path, text, folder)
        with monkeypatch.context() as patch:
            patch.setattr(pieces, "_LARGE", 1 << 40)
            ingest("whole", tmp_path / folder)
        assert contents("data", RELATIONS) == contents("whole", RELATIONS)
    assert one("data", "select dag_path, executions, done_nodes from dag_runs") == (str(tmp_path / "b/x.dag"), 3, 90)
    repair.rebuild(tmp_path / "data", UTC)
    assert contents("data", RELATIONS) == contents("whole", RELATIONS)


def test_a_secret_is_masked_when_a_night_falls_between_it_and_its_name(tmp_path):
    text = out(40) + "03/01/26 13:00:00 ERROR: curl --password "
    night(tmp_path, text)
    night(tmp_path, text + "Tr0ub4dor3x failed\n03/01/26 13:00:01 done\n")
    assert "Tr0ub4dor3x" not in stored(tmp_path) and stored(tmp_path).count("Node node7 job proc") == 1


@pytest.mark.parametrize("last", ['03/01/26 13:00:00 argv[1] == "-x"\n', "second line\n", "03/01/26 13:00:00 half"])
def test_no_cut_is_made_within_a_message_or_between_arguments(last):
    before, message = out(40), "03/01/26 13:00:00 a message\n"
    first, end = pieces.cut([File("dagman_out", "x", "x", before + message + last)], ())[0]
    assert (first.text, end.text) == (before, message + last)


@pytest.mark.slow
def test_pieces_still_fit_after_redact_has_changed_their_lengths(tmp_path):
    def text(nodes):
        return out(nodes).replace("STARTING UP\n", "STARTING UP\nInternal = a long and private remark\n")

    night(tmp_path, text(40)), night(tmp_path, text(80))
    before, dropping = contents("data", RELATIONS), Settings(timezone="UTC", attributes=Attributes(drop=("Internal",)))
    assert "private remark" in stored(tmp_path)
    repair.redact(tmp_path / "data", dropping)
    assert contents("data", RELATIONS) == before
    night(tmp_path, text(120))
    assert one("data", DONE) == 120 and "private remark" not in stored(tmp_path)


@pytest.mark.slow
def test_a_run_whose_first_piece_is_lost_is_unknown_until_it_is_read_again(tmp_path):
    night(tmp_path, out(40))
    [first] = (tmp_path / "data/lake/dags").iterdir()
    night(tmp_path, out(80))
    first.write_bytes(first.read_bytes()[:-20] + bytes(20))
    shutil.copytree("data", "copy")
    with pytest.raises(Failure, match=first.name):
        night(tmp_path, out(90), data="copy")

    repair.rebuild(tmp_path / "data", UTC, skip_damaged=True)
    assert rows("data", "from dag_runs") == rows("data", "from dag_attempts") == []
    ingest("data", tmp_path / "run")
    assert one("data", DONE) == 90


def test_a_run_that_goes_on_after_weeks_is_stored_whole_again(tmp_path):
    for nodes, day in ((40, 1), (80, 2), (120, 30)):
        ingest("data", write(tmp_path / "run", {"x.dag": DAG, "x.dag.dagman.out": out(nodes)}, T0 + day * 86400))
    assert stored(tmp_path).count("Node node7 job proc") == 2


@pytest.mark.slow
def test_a_centre_puts_together_the_pieces_of_an_access_point(tmp_path):
    points = [AccessPoint(tmp_path, name) for name in ("ap1", "ap2")]
    for nodes in (40, 80, 120):
        for more, point in enumerate(points):
            point.report({"x.dag": DAG, "x.dag.dagman.out": out(nodes + more)})
        ingest("data", *(point.copy for point in points))
        assert rows("data", "select machine, done_nodes from dag_runs order by 1") == [
            ("ap1", nodes),
            ("ap2", nodes + 1),
        ]
    assert stored(tmp_path).count("Node node7 job proc") == 2


@pytest.mark.slow
def test_a_run_that_goes_on_after_it_was_forgotten_is_stored_whole_again(tmp_path):
    night(tmp_path, out(40, status=1))
    cli("forget", "--before", "2026-03-05", "--yes", "--data", "data", "--config", write(tmp_path, {"s": ""}) / "s")
    assert rows("data", "from dag_runs") == []
    night(tmp_path, out(40, status=1) + out(30, cluster=10, start=10 * 86400))
    assert one("data", "select dagman_cluster_id, done_nodes from dag_runs") == (10, 30)
