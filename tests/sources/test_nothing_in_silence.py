"""A file that is, or may hold, HTCondor's is either read or named."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from condorlake.sources.files.access import zstd
from tests.helpers import SAMPLE, cli, contents, dagman_out, finished, ingest, life, node_job, one, rows, write

pytestmark = pytest.mark.slow

PACKERS = {"gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress, "zst": zstd.compress}
ISSUES = "select parse_filename(path), reason from ingest_issues order by 1"


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_files_are_read_as_plain_ones_within_the_same_limits(tmp_path, load, suffix):
    pack = PACKERS[suffix]
    files = {
        "history.1": finished(1) + finished(2),
        "log": life(1),
        "x.dag.dagman.out": dagman_out(*node_job("A", 1, 1)),
    }
    folder = write(tmp_path / "in", {f"{name}.{suffix}": pack(text.encode()) for name, text in files.items()})
    ingest("data", folder)
    assert contents("data", ["jobs", "events"]) == contents(load(files), ["jobs", "events"])
    assert one("data", "select parse_filename(dag_path), status from dag_runs") == ("x.dag", "failed")

    two = [pack("".join(map(finished, range(first, first + 900))).encode()) for first in (100, 1000)]
    ingest(
        "data",
        write(folder, {"cut": two[0] + two[1][:-40], "bomb": pack(life(8).encode()) + pack(b"\n" * (1 << 24)) * 9}),
    )
    reasons = dict(rows("data", "select parse_filename(path), string_agg(reason) from ingest_issues group by 1"))
    assert "not read to its end" in reasons["cut"] and "limit of 64 MiB" in reasons["bomb"]
    assert one("data", "select count(*) from jobs where cluster_id between 100 and 999") == 900


def test_archives_and_linked_folders_are_named(tmp_path):
    folder = write(tmp_path / "in", {"log": life(1), "inner/history": finished(1)})
    for name, mode in (("old.tar", "w"), ("old.tgz", "w:gz"), ("old.tar.xz", "w:xz")):
        with tarfile.open(folder / name, mode) as archive:
            archive.add(folder / "inner")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("history", finished(2))
    write(folder, {"old.zip": packed.getvalue(), "sheet.xlsx": packed.getvalue()})
    (folder / "near").symlink_to("inner")
    (folder / "far").symlink_to(write(tmp_path / "elsewhere", {"history": finished(3)}))
    ingest("data", folder)
    found = dict(rows("data", ISSUES))
    assert "not followed" in found.pop("far")
    assert sorted(found) == ["old.tar", "old.tar.xz", "old.tgz", "old.zip"] and all(
        "unpack" in why for why in found.values()
    )
    assert "unpack it" in cli("ingest", folder / "old.zip", status=1).stderr


def test_new_style_ads_give_the_rows_of_the_same_ads_in_long_form(load):
    classad2 = pytest.importorskip("classad2")
    ads = list(classad2.parseAds((SAMPLE / "queue/ap1.long").read_text()))
    ads[0]["JobBatchName"] = 'a "b"; [c] \\d é'
    expected = contents(load(q="".join(ad.printOld() + "\n" for ad in ads)), ["queue"])
    for written in (repr, str):
        db = load(q="{\n" + "\n,\n".join(written(ad).strip() for ad in ads) + "\n}\n")
        assert contents(db, ["queue"]) == expected and len(expected["queue"]) > 3
        assert rows(db, "from ingest_issues") == []


@pytest.mark.parametrize("between", ["\n", " ", ", ", "\t"])
def test_autoformat_output_is_refused_by_name(load, between):
    values = ["ClusterId = 9", "ProcId = 0", "Owner = ann", "JobStatus = 4", "GlobalJobId = ap1#9.0#1798213149"]
    db = load(saved=f"\n{between.join(values)}\n" * 2)
    assert "-af:lrng" in one(db, "select reason from ingest_issues") and one(db, "select count(*) from jobs") == 0


@pytest.mark.parametrize("name", ["history", "log", "x.dag.dagman.out"])
def test_a_source_without_line_feeds_is_not_htcondors(tmp_path, name):
    text = {"history": finished(1), "log": life(1), "x.dag.dagman.out": dagman_out(*node_job("A", 1, 1))}[name]
    write(tmp_path, {name: text.replace("\n", "\r")})
    assert "not an HTCondor" in cli("ingest", tmp_path / name, status=1).stderr


BROKEN = {
    "cut": gzip.compress("".join(map(finished, range(5, 900))).encode())[:-300],
    "archive": b"PK\x03\x04" + finished(5).encode(),
}


@pytest.mark.parametrize("source", ["spool/history", "spool"])
@pytest.mark.parametrize("harm", BROKEN)
def test_status_fails_for_as_long_as_a_configured_history_file_cannot_be_read(tmp_path, source, harm):
    settings = f'[[source]]\npath = "{source}"'
    write(
        tmp_path,
        {"condorlake.toml": settings, "spool/history": finished(1), "spool/history.20260301T120000": BROKEN[harm]},
    )
    for _ in range(2):
        assert "history.20260301T120000: not read" in cli("ingest", status=3).stderr
    assert "history.20260301T120000" in cli("status", status=1).stderr
    write(tmp_path, {"spool/history.20260301T120000": finished(5)})
    cli("ingest")
    cli("status")


def test_status_fails_when_a_history_file_has_become_something_else(tmp_path):
    write(tmp_path, {"condorlake.toml": '[[source]]\npath = "history"', "history": finished(1)})
    cli("ingest")
    write(tmp_path, {"history": b"\x07garbage" * 99})
    for _ in range(2):
        cli("ingest", status=3)
    assert "not an HTCondor" in cli("status", status=1).stderr


def test_a_rotation_that_is_garbage_from_its_first_byte_fails_its_folder_every_night(tmp_path):
    files = {"in/history": finished(1), "in/history.20260301T000000": "\x01garbage\n", "in/ann/history": "ls -l\n"}
    write(tmp_path, files | {"condorlake.toml": '[[source]]\npath = "in"'})
    for _ in range(2):
        said = cli("ingest", status=3).stderr
        assert "history.20260301T000000: not read" in said and "ann/history" not in said
