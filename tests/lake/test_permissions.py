"""The setting `umask` on a folder that exists, and root in another account's folder."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from condorlake import config, data_folder, run
from condorlake.lake import store
from condorlake.permissions import entries, owner
from condorlake.sources.harvest import Request
from tests.helpers import cli, finished, ingest, write

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second account")
SETTINGS = 'timezone = "UTC"\n[export]\npseudonymise = true\n[[source]]\npath = "history"\n'
OWNER = 4003


def set_umask(umask):
    write(Path(), {"site.toml": f"umask = 0o{umask:03o}\n{SETTINGS}"})
    return config.load(Path("site.toml"))


def night(settings):
    assert run.run(Path("data").resolve(), settings, Request.configured("nightly", settings)).exit_status == 0


def modes(data=Path("data")):
    return {str(path.relative_to(data)): path.stat().st_mode & 0o7777 for path in (data, *data.rglob("*"))}


def wrong_modes(umask):
    fixed = {"prefect": 0o700, "prefect/prefect.db": 0o644, "notes.txt": 0o604, "lake/pseudonym-key": 0o660 & ~umask}
    fixed |= dict.fromkeys(("warehouse.duckdb", ".spare.duckdb"), 0o444 & ~umask)
    return {
        name: oct(mode)
        for name, mode in modes().items()
        if mode != fixed.get(name, (0o777 if Path("data", name).is_dir() else 0o666) & ~umask)
    }


@pytest.mark.slow
def test_a_changed_umask_holds_for_all_that_is_there_and_outlasts_a_run_without_settings():
    write(Path(), {"history": finished(1), "site.toml": SETTINGS})
    night(config.load(Path("site.toml")))
    cli("notices")
    assert not any(mode & 0o077 for mode in modes().values())
    os.umask(0o022)
    write(Path("data"), {"prefect/prefect.db": "", "notes.txt": "the operator's own"})
    Path("data/notes.txt").chmod(0o604)
    for cluster, umask in enumerate((0o022, 0o027, 0o077), 2):
        night(set_umask(umask))
        assert wrong_modes(umask) == {}
        cli("ingest", write(Path("more"), {"history": finished(cluster)}))
        cli("export")
        assert wrong_modes(umask) == {}
    set_umask(0o027)
    cli("export", "--config", "site.toml")
    cli("rebuild")
    assert wrong_modes(0o027) == {}


def test_the_folder_is_searched_only_after_a_change_a_kill_or_a_restore(monkeypatch):
    data, settings = write(Path("data"), {"lake/ads/a": "", "export/jobs/b": ""}), set_umask(0o027)
    (data / "lake/link").symlink_to(outside := Path("site.toml").resolve())

    def lock():
        with data_folder.locked(data, settings):
            return modes()["export/jobs/b"]

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "chmod", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        lock()
    assert lock() == 0o640 and outside.stat().st_mode & 0o777 == 0o644
    (data / "export/jobs/b").chmod(0o600)
    assert lock() == 0o600
    (data / "lake").chmod(0o2755)
    assert lock() == 0o640 and modes()["lake"] == 0o2750


def test_keys_that_a_run_writes_are_never_for_everyone():
    with data_folder.locked(data := Path("data"), set_umask(0o022)):
        write(data / "lake", {store.KEY_FILE: "", store.ORDERS_FILE: "", store.PRIVACY_FILE: ""})
    found = [modes()[f"lake/{name}"] for name in (store.KEY_FILE, store.ORDERS_FILE, store.PRIVACY_FILE)]
    assert found == [0o640, 0o640, 0o644]


@pytest.mark.parametrize(("of_lake", "of_file", "new"), [(0o750, 0o640, 0o640), (0o755, 0o600, 0o600)])
def test_a_folder_of_an_earlier_release_keeps_its_modes_without_settings(of_lake, of_file, new):
    data = write(Path("data"), {"lake/FORMAT": "", ".last-run.json": ""})
    (data / "lake").chmod(of_lake)
    (data / ".last-run.json").chmod(of_file)
    with data_folder.locked(data, config.Settings()):
        assert write(data, {"new": ""}) and modes()["new"] == new


@pytest.fixture
def owned(sample_data, monkeypatch):
    """A data folder of OWNER's, in a place that OWNER can reach."""
    with tempfile.TemporaryDirectory() as name:
        work = write(Path(name).resolve(), {"history": finished(1)})
        work.chmod(0o755)
        monkeypatch.chdir(work)
        data = shutil.copytree(sample_data, work / "data")
        subprocess.run(["chown", "-R", str(OWNER), data], check=True)
        yield data


def state(data):
    return {path: (info.st_uid, info.st_mode, info.st_ctime_ns) for path, info in entries.walk(data)}


@needs_root
@pytest.mark.slow
def test_root_is_refused_before_it_writes_anything(owned):
    alarm = re.search(r"\w+-[0-9a-f]{8}", cli("attention", "--format", "csv").stdout)[0]
    before = state(owned)
    commands = ["nightly", "schedule", "ingest history", "ingest history --no-load", "rebuild", "redact", "export"]
    commands += ["forget --owner alice --yes"]
    commands += ["export --output mine", "sample", f"silence {alarm} --for 1d --reason x", "notices"]
    commands += ["report --output data/report.html", "statement --month 2026-03 --output data/march.html"]
    for command in commands:
        error = cli(*command.split(), status=1).stderr
        assert f"sudo -u '#{OWNER}'" in error and f"chown -R root {owned}" in error, command
    write(Path(), {"broken.toml": "timezon = 1"})
    cli("nightly", "--config", "broken.toml", status=2)
    assert state(owned) == before
    cli("report", "--output", "page.html")
    cli("sql", "from jobs")


@needs_root
def test_root_does_not_begin_a_lake_in_anothers_empty_folder_but_goes_on_with_its_own():
    history = write(Path("in"), {"history": finished(1)})
    os.chown(write(Path("data"), {}), OWNER, OWNER)
    assert "locked out" in cli("ingest", history, status=1).stderr and os.listdir("data") == []
    Path("data/lake").mkdir()
    ingest("data", history)


def as_owner(function, *arguments, **more):
    """In this process, since that account may not be able to read this Python."""
    os.setresuid(OWNER, OWNER, 0)
    try:
        return function(*arguments, **more)
    finally:
        os.setresuid(0, 0, 0)


@needs_root
@pytest.mark.parametrize(
    ("taken", "command"),
    [
        (".lock", "ingest history"),
        (".last-run.json", "attention"),
        ("lake/manifests/00000001.json", "rebuild"),
        ("warehouse.duckdb", "sql select(1)"),
        (".", "ingest history"),
        ("lake warehouse.duckdb", "sql select(1)"),
    ],
)
def test_an_owner_who_is_locked_out_is_given_a_command_that_mends_it(owned, taken, command):
    cli(*command.split(), status=1 if command.startswith(("ingest", "rebuild")) else 0)  # imports what it needs
    subprocess.run(["chown", "-R", "root", *taken.split()], cwd=owned, check=True)
    error = as_owner(cli, *command.split(), status=1).stderr
    assert re.search("belongs? to root", error) and f"`sudo chown -R {OWNER} {owned}`" in error
    subprocess.run(re.search(r"`sudo (chown .*)`", error)[1], shell=True, check=True)
    as_owner(owner.require_fit_to_write, owned)
    assert {uid for uid, _, _ in state(owned).values()} == {OWNER}
