"""Forget in the files of a data folder that are made from the lake, and name those that are out of reach."""

import os
import shutil
from pathlib import Path

import filelock
import msgspec

from .. import export
from ..config import Settings
from ..errors import Failure
from ..export import receipts
from ..lake import disk, upkeep
from ..lake.journal import Journal
from ..lake.store import Lake
from ..parsers.forgotten.orders import Orders
from ..reports.morning import last_run, metrics


def delete_prefect_records(data: Path) -> None:
    """Its logs quote paths and messages. Nothing reads them, and the embedded server starts afresh without them."""
    if not (folder := data / "prefect").is_dir():
        return
    try:
        with filelock.FileLock(folder / ".lock", timeout=0):
            for file in (*sorted(folder.glob("prefect.db*"), reverse=True), folder / "server.log"):
                file.unlink(missing_ok=True)
    except filelock.Timeout:
        raise Failure(f"{data}: another condorlake run is writing here; wait for it to end") from None


def _edit_last_run(file: Path, orders: Orders) -> None:
    try:
        runs = msgspec.json.decode(file.read_bytes(), type=last_run.Runs)
    except (FileNotFoundError, ValueError):
        return file.unlink(missing_ok=True)
    if runs.last and runs.last.error:
        last = msgspec.structs.replace(runs.last, error=orders.without_names(runs.last.error))
        disk.write_whole(file, msgspec.json.encode(msgspec.structs.replace(runs, last=last)))


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def _delete_leftovers(data: Path) -> None:
    """What killed commands have left behind: drafts, and the rows that a large query spilled."""
    for pattern in (".*.draft", "outbox/.*.draft", "lake/.*.draft", "lake/*/.*.draft"):
        for file in data.glob(pattern):
            file.unlink(missing_ok=True)
    for folder in data.glob(".spill-[0-9]*"):
        if not _is_running(int(folder.name.removeprefix(".spill-"))):
            shutil.rmtree(folder, ignore_errors=True)


def renew(data: Path, settings: Settings, orders: Orders, has_warehouse: bool) -> None:
    """The caller holds the lock, and has published the warehouse."""
    from ..reports import page  # not at the top: most runs forget nothing, and would start more slowly

    for file in (*data.glob("outbox/*.eml"), data / receipts.FILE_NAME):
        file.unlink(missing_ok=True)
    _delete_leftovers(data)
    _edit_last_run(data / last_run.FILE_NAME, orders)
    if not has_warehouse:
        return
    export.refresh(data, settings)
    if (data / page.FILE_NAME).exists():
        page.write_nightly(data, settings)
    if (data / metrics.METRICS_NAME).exists():
        metrics.write(data, settings, None)


def out_of_reach(data: Path) -> list[str]:
    """A warning for each file or folder that is known of, may hold what is forgotten, and is not rewritten."""
    aside = upkeep.set_aside(lake := Lake(data / "lake"))
    journal = Journal(lake.root)
    journal.revise(*[lambda _: None] * 3)  # only to learn which of its files cannot be read
    aside += journal.unreadable
    exports = [Path(folder) for folder in receipts.folders(data) if Path(folder) != data / "export"]
    reason = "not rewritten, and may still hold what is forgotten; delete it if it is not needed"
    return [f"{path}: {reason}" for path in aside + exports if path.exists()]
