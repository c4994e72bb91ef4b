"""Forget in the files of a data folder that are made from the lake, and name those that are out of reach."""

import shutil
from pathlib import Path

import filelock
import msgspec

from .. import export
from ..config import Settings
from ..errors import Failure
from ..export import receipts
from ..lake import disk, migrations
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


def renew(data: Path, settings: Settings, orders: Orders, has_warehouse: bool) -> None:
    """The caller holds the lock, and has published the warehouse."""
    from ..reports import page  # not at the top: most runs forget nothing, and would start more slowly

    # A command that was killed leaves its drafts behind.
    drafts = (
        file for folder in ("", "lake", "lake/*", "outbox") for file in data.glob(f"{folder}/.*.draft".lstrip("/"))
    )
    for file in (*drafts, *data.glob("outbox/*.eml"), data / receipts.FILE_NAME):
        file.unlink(missing_ok=True)
    for folder in (*data.glob(".spill-*"), *data.glob(".open-*")):
        shutil.rmtree(folder, ignore_errors=True)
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
    lake = data / "lake"
    aside = [lake / "set-aside", migrations.old_set_aside_folder(lake), *data.glob("set-aside*")]
    exports = [Path(folder) for folder in receipts.folders(data) if Path(folder) != data / "export"]
    reason = "not rewritten, and may still hold what is forgotten; delete it if it is not needed"
    return [f"{path}: {reason}" for path in aside + exports if path.exists()]
