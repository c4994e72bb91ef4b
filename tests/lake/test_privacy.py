import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from condorlake.parsers import secrets
from tests.helpers import cli, contents, dagman_out, event, finished, ingest, node_job, one, submit, write

pytestmark = pytest.mark.slow

PRIVATE = '[attributes]\ndrop = ["Notify*"]\n[export]\npseudonymise = true\n'


def text_of(folder):
    """Sorted, because the rows of a file have no fixed order."""
    tables = map(pq.read_table, Path(folder).rglob("*.parquet"))
    return "".join(sorted(str(row) for table in tables for row in table.to_pylist()))


def test_the_lake_and_its_backup_remember_what_is_private(tmp_path):
    write(tmp_path, {"site.toml": PRIVATE, **{f"h{n}": finished(n, NotifyUser=f"mail{n}") for n in (1, 2, 3)}})
    cli("ingest", "h1", "--config", "site.toml")
    shutil.copytree("data/lake", "restored/lake")
    write(tmp_path, {"condorlake.toml": 'timezone = "UTC"\n[attributes]\n[export]\n'})
    for data in ("data", "restored"):
        cli("ingest", "h2", "--data", data)
        cli("export", "--table", "jobs", "--data", data)
        assert "mail" not in text_of(f"{data}/lake") and "ann" not in text_of(f"{data}/export")
    assert text_of("data/export") == text_of("restored/export")
    (tmp_path / "restored/lake/privacy.json").unlink()
    assert "privacy.json: missing" in cli("ingest", "h3", "--data", "restored", status=1).stderr

    write(tmp_path, {"condorlake.toml": "[attributes]\ndrop = []\n[export]\npseudonymise = false\n"})
    cli("ingest", "h3")
    (tmp_path / "condorlake.toml").unlink()
    cli("export", "--table", "jobs")
    assert "mail3" in text_of("data/lake") and "ann" in text_of("data/export")


@pytest.mark.parametrize("lake", ["gone", "older"])
def test_a_restore_does_not_turn_pseudonyms_into_names(tmp_path, lake):
    write(tmp_path, {"site.toml": PRIVATE, "clear.toml": "[export]\npseudonymise = false\n", "history": finished(1)})
    ingest("data", tmp_path / "history")
    shutil.copytree("data/lake", "older")
    cli("export", "--table", "jobs", "--config", "site.toml")
    shutil.rmtree("data/lake")
    if lake == "older":
        shutil.copytree("older", "data/lake")
    assert "set export.pseudonymise" in cli("export", "--table", "jobs", status=1).stderr
    assert "ann" not in text_of("data/export")
    cli("export", "--table", "jobs", "--config", "clear.toml")
    assert "ann" in text_of("data/export")


@pytest.mark.parametrize("command", [["export", "--table", "queue"], ["ingest", "history"]])
def test_turning_pseudonyms_on_removes_what_was_exported_in_the_clear(tmp_path, command):
    views = '[warehouse]\nviews = "views"\n'
    write(
        tmp_path, {"history": finished(1), "views/mine.sql": "select owner as who from jobs", "condorlake.toml": views}
    )
    cli("ingest", "history")
    cli("export", "--table", "mine,job_ads,jobs")
    write(tmp_path, {"condorlake.toml": views + PRIVATE, "data/export/mine/notes.txt": "not ours"})
    cli(*command)
    assert "ann" not in text_of("data/export") and (tmp_path / "data/export/mine/notes.txt").exists()
    cli("export")
    assert "ann" not in text_of("data/export") and "p-" in text_of("data/export/jobs")


def test_redact_rewrites_a_lake_with_todays_masks_and_nothing_else(tmp_path, monkeypatch):
    leak = "{'db_password': 'hunter2'}"
    files = {
        "history": finished(1, Args=leak, NotifyUser="mail1", Cmd="/bin/kept") + finished(2),
        "log": submit(1, 0) + event(12, 1, 1, "Job was held.", f"\t{leak}") + event(28, 1, 2, "Ad", 'NotifyUser = "mail1"'),
        "x.dag": "JOB A s", "s": "error = err\nqueue", "err": leak, "x.dag.dagman.out": dagman_out(*node_job("A", 1, 1)),
    }  # fmt: skip
    with monkeypatch.context() as earlier_release:
        for function in ("mask_ads", "mask_file"):
            earlier_release.setattr(secrets, function, lambda texts, *_: texts)
        ingest("data", write(tmp_path / "in", files))
    cli("export", "--table", "job_ads,events,dag_diagnoses")
    cli("report", "--output", "data/report.html")
    assert text_of("data/lake").count("hunter2") == 3 and "hunter2" in Path("data/report.html").read_text()

    write(tmp_path, {"condorlake.toml": 'timezone = "UTC"\n[attributes]\ndrop = ["Notify*"]'})
    assert "Rewrote 3 lake files" in cli("redact").stdout
    everything = text_of("data") + str(contents("data")) + Path("data/report.html").read_text()
    assert "hunter2" not in everything and "mail1" not in everything and "/bin/kept" in text_of("data/export/job_ads")
    cli("ingest", "in", "--data", "clean")
    assert contents("data") == contents("clean")
    assert "Rewrote 0 lake files" in cli("redact").stdout
    assert "Read 0 ads, 0 events and 0 DAG runs" in cli("ingest", "in").stdout


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second account")
def test_a_member_of_the_reading_group_exports_to_a_folder_of_their_own():
    with tempfile.TemporaryDirectory() as name:
        work = write(Path(name), {"history": finished(1), "site.toml": "umask = 0o027\n" + PRIVATE})
        work.chmod(0o755)
        cli("ingest", "history", "--config", "site.toml", cwd=work)
        os.chown(write(work / "own", {}), 4003, 4003)
        # This Python may be in root's home, so a first export loads all of it before the account changes.
        program = """if True:
            import os; from pathlib import Path; from condorlake import config, export
            for output in ("first", "own"):
                export.export(Path("data").absolute(), config.Settings(), Path(output), export.Selection(["jobs"]))
                os.setuid(4003)"""
        done = subprocess.run([sys.executable, "-c", program], cwd=work, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        [owner] = pq.read_table(work / "own/jobs")["owner"].to_pylist()
        assert owner.startswith("p-") and one(work / "data", "select owner from jobs") == "ann"
