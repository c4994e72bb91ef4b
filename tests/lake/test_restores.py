"""What an operator does on a bad day. Nothing that may be the only copy is deleted, and each refusal has a way out."""

import json
import shutil
from pathlib import Path

import pytest

from condorlake import repair, run
from condorlake.errors import Failure
from condorlake.lake import upkeep
from condorlake.sources.files.discover import Place
from condorlake.sources.harvest import Request
from tests.helpers import FIXTURES, UTC, cli, contents, finished, ingest, life, one, rows, write

pytestmark = pytest.mark.slow

DATA = Path("data")


def night(number, data="data"):
    return ingest(data, write(Path(f"in{number}").absolute(), {"history": finished(number), "log": life(number)}))


def clusters():
    return one(DATA, "select list(cluster_id order by cluster_id) from jobs")


def files(folder=DATA):
    of_the_run = (".lock", ".last-run.json", "metrics.prom")
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name not in of_the_run}


def rebuild(**more):
    return repair.rebuild(DATA.absolute(), UTC, **more)


@pytest.fixture
def backup():
    """A copy of the lake after three nights."""
    for number in (1, 2, 3):
        night(number)
    return shutil.copytree(DATA / "lake", "backup")


def edit(path):
    manifest = json.loads(path.read_text())
    path.write_text(json.dumps(manifest | {"parts": manifest["parts"][1:]}))


HARMS = {
    "no manifests": (lambda lake: [path.unlink() for path in lake.glob("manifests/*")], "00000001.json: manifest missing"),
    "no last": (lambda lake: (lake / "manifests/00000003.json").unlink(), "00000003.json: manifest missing"),
    "no middle": (lambda lake: (lake / "manifests/00000002.json").unlink(), "00000002.json: manifest missing"),
    "edited": (lambda lake: edit(lake / "manifests/00000002.json"), "00000002.json: manifest damaged"),
    "last edited": (lambda lake: edit(lake / "manifests/00000003.json"), "00000003.json: manifest damaged"),
    "no index": (lambda lake: (lake / "index.json").unlink(), "index.json"),
    "no stamp": (lambda lake: (lake / "FORMAT").unlink(), "FORMAT: missing"),
}  # fmt: skip


@pytest.mark.parametrize("has_warehouse", [True, False])
@pytest.mark.parametrize("harm", HARMS)
def test_an_unfinished_restore_stops_everything_and_nothing_is_touched(backup, harm, has_warehouse):
    HARMS[harm][0](DATA / "lake")
    if not has_warehouse:
        (DATA / "warehouse.duckdb").unlink()
    before = files()
    for command in (lambda: night(4), rebuild, lambda: repair.redact(DATA.absolute(), UTC)):
        with pytest.raises(Failure, match=HARMS[harm][1]):
            command()
    assert files() == before
    shutil.copytree(backup, DATA / "lake", dirs_exist_ok=True)
    night(4)
    assert clusters() == [1, 2, 3, 4]


def test_status_and_a_run_say_so_with_status_1(backup):
    edit(DATA / "lake/manifests/00000003.json")
    for command in (["status"], ["ingest", "in1"], ["rebuild"]):
        assert "00000003.json: manifest damaged" in cli(*command, status=1).stderr


def test_going_on_without_a_manifest_keeps_its_files_and_names_the_gap(backup):
    (DATA / "lake/manifests/00000002.json").unlink()
    parquet = {path.name for path in DATA.glob("lake/*/*.parquet")}
    assert "set-aside" in cli("rebuild", "--skip-damaged").stderr
    assert clusters() == [1, 3]
    assert "00000002.json" in one(DATA, "select reason from ingest_issues where kind = 'gap'")
    night(2)
    night(1)
    assert (clusters(), one(DATA, "select count(*) from events")) == ([1, 2, 3], 9)
    assert parquet <= {path.name for path in DATA.glob("lake/*/*.parquet")}


def test_a_lake_older_than_the_warehouse(backup):
    night(4)
    shutil.rmtree(DATA / "lake")
    shutil.copytree(backup, DATA / "lake")
    with pytest.raises(Failure, match=r"manifests after 3 are missing.*condorlake rebuild"):
        night(5)
    [warning] = rebuild()
    [kept] = DATA.glob("set-aside-*.duckdb")
    assert clusters() == [1, 2, 3] and kept.name in warning
    night(4)
    assert clusters() == [1, 2, 3, 4]


@pytest.mark.parametrize("fresh_nights", [1, 3, 4])
@pytest.mark.parametrize("how", ["replaced", "copied over"])
def test_a_lake_restored_over_a_fresh_one(backup, fresh_nights, how):
    shutil.rmtree(DATA)
    for number in range(fresh_nights):
        night(10 + number)
    fresh = {path.name for path in DATA.glob("lake/*/*.parquet")}
    if how == "replaced":
        shutil.rmtree(DATA / "lake")
    shutil.copytree(backup, DATA / "lake", dirs_exist_ok=True)
    with pytest.raises(Failure, match="condorlake rebuild"):
        night(4)
    rebuild()
    night(4)
    assert clusters() == [1, 2, 3, 4]
    assert {path.name for path in DATA.glob("lake/set-aside/*.parquet")} == (fresh if how == "copied over" else set())


def test_a_lake_of_format_1_restored_over_a_fresh_one_or_in_part(backup):
    shutil.copytree(FIXTURES / "lake-format-1", DATA / "lake", dirs_exist_ok=True)
    rebuild()
    assert clusters() == [1, 4]

    shutil.rmtree(DATA)
    shutil.copytree(FIXTURES / "lake-format-1", DATA / "lake")
    for batch in (3, 2, 1):
        (DATA / f"lake/manifests/{batch:08d}.json").unlink()
        before = files()
        with pytest.raises(Failure, match=f"{batch:08d}.json: manifest missing"):
            night(5)
        assert files() == before


@pytest.mark.parametrize("after", ["plan", "read_files", "commit"])
def test_a_copy_taken_while_a_run_is_going(backup, after):
    def copying(function, *arguments):
        result = function(*arguments)
        if function.__name__ == after:
            shutil.copytree(DATA / "lake", "taken")
        return result

    folder = write(Path("in4").absolute(), {"history": finished(4)})
    run.run(DATA.absolute(), UTC, Request("ingest", (Place(str(folder)),)), copying)
    shutil.rmtree(DATA)
    shutil.copytree("taken", DATA / "lake")
    ingest(DATA, folder)
    assert clusters() == [1, 2, 3, 4] and len(list(DATA.glob("lake/ads/*"))) == 4


def test_merged_files_stay_while_the_file_that_replaced_them_is_damaged(monkeypatch):
    monkeypatch.setattr(upkeep, "COMPACT_AFTER_BATCHES", 2)
    night(1), night(2)
    originals = set(DATA.glob("lake/ads/*"))
    night(3)
    merged = max(DATA.glob("lake/ads/*"), key=lambda path: path.stat().st_mtime_ns)
    whole = merged.read_bytes()
    merged.write_bytes(whole[:20] + b"x" * 9 + whole[29:])
    night(4)
    assert originals <= set(DATA.glob("lake/ads/*"))
    merged.write_bytes(whole)
    night(5)
    assert not originals & set(DATA.glob("lake/ads/*"))


@pytest.mark.parametrize("name", ["lake-format-1", "lake-format-2"])
def test_a_released_lake_goes_on_growing(name):
    """Never regenerate these fixtures: they stand for what users have stored."""
    shutil.copytree(FIXTURES / name, DATA / "lake")
    night(7)
    assert rows(DATA, "select cluster_id, exit_code from jobs order by 1") == [(1, 3), (4, 0), (7, 0)]
    assert one(DATA, "select node, cause, evidence from dag_diagnoses") == ("A", "job_exit", "no input")
    before = contents(DATA)
    night(8)
    rebuild()
    assert all(set(before[name]) <= set(now) for name, now in contents(DATA).items())


def test_the_warehouse_is_kept_when_it_has_the_only_copy_of_a_damaged_files_rows(backup):
    next(DATA.glob("lake/ads/*.parquet")).unlink()
    rebuild(skip_damaged=True)
    assert len(clusters()) == 2
    rebuild()
    [kept] = DATA.glob("set-aside-*.duckdb")
    kept.replace(DATA / "warehouse.duckdb")
    assert clusters() == [1, 2, 3]


def test_rebuild_keeps_the_files_of_a_copy_that_missed_its_last_manifest(backup):
    """As a plain copy does when it passes the index and the manifests before a run's commit, and ads/ after it."""

    def copying(function, *arguments):
        if function is run.commit:
            shutil.copytree(DATA / "lake", "taken")
        return function(*arguments)

    folder = write(Path("in4").absolute(), {"history": finished(4)})
    run.run(DATA.absolute(), UTC, Request("ingest", (Place(str(folder)),)), copying)
    records = {path.name for path in DATA.glob("lake/*/*.parquet")}
    shutil.rmtree(DATA)
    shutil.copytree("taken", DATA / "lake")
    rebuild()
    assert clusters() == [1, 2, 3]
    assert {path.name for path in DATA.glob("lake/*/*.parquet")} == records


@pytest.mark.parametrize(("name", "content"), [("FORMAT", "3"), ("privacy.json", "{}")])
def test_an_emptied_small_file_has_a_way_out_that_needs_no_backup(name, content):
    night(1)
    write(DATA / "lake", {name: ""})
    with pytest.raises(Failure, match=f"{name}: .* write {content} into"):
        night(2)
    write(DATA / "lake", {name: content})
    night(2)
    assert clusters() == [1, 2]


def test_status_misses_a_lake_that_has_gone():
    night(1)
    shutil.rmtree(DATA / "lake")
    assert "the lake is missing" in cli("status", status=1).stderr
