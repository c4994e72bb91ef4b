"""The commands that work on a data folder without harvesting: `rebuild` and `redact`."""

import os
import time
from contextlib import ExitStack
from pathlib import Path

from . import data_folder, export
from .config import Settings
from .errors import Failure
from .forgetting.screen import screening
from .lake import audit, parts, upkeep
from .lake.journal import Journal
from .lake.manifest import Issue, Manifest
from .lake.store import Contents, Lake
from .parsers import secrets
from .reports import page
from .sources.harvest import Harvest, Request
from .sources.pool.harvest import retirements
from .warehouse import build, build_info
from .warehouse.connection import FILE_NAME

_OLD_WAREHOUSE = "set-aside-{}.duckdb"


def _existing_lake(data: Path) -> Lake:
    lake = Lake(data / "lake")
    if not lake.exists:
        raise Failure(f"{lake.root}: no lake here; name the data folder with --data")
    return lake


def _build(data: Path, state: Manifest, settings: Settings, cleanup: ExitStack) -> list[str]:
    draft = build.load(data, state, settings, cleanup, from_nothing=True)
    build.check(draft)
    build.publish(draft)
    return [f"{issue.path}: {issue.reason}" for issue in draft.view_issues]


def _set_aside(lake: Lake, contents: Contents, skip_damaged: bool) -> list[str]:
    """Leave a lake that a run accepts. Gives a warning for each thing that this took."""
    found = audit.examine(lake, contents)
    if found.is_incomplete and not skip_damaged:
        audit.require_sound(lake, contents, found)
    damaged = [part for part in contents.state.files if parts.is_damaged(lake.root, part)] if skip_damaged else []
    folder, unless = lake.root / "set-aside", "unless their sources still exist"
    losses = {str(lake.root / own.file): f"damaged: {parts.what_is_in(own)} are missing {unless}" for own in damaged}
    if found.is_incomplete:
        what = audit.some(contents.faults) or "manifests may be missing"
        losses[str(lake.manifests)] = f"{what}. The records that those committed are missing {unless}"

    # What a damaged file replaced may hold its records. In a copy taken during a run, so may the uncommitted files.
    moved = found.unexplained + found.abandoned + (found.superseded if losses else [])
    upkeep.move_aside(lake, [*moved, *(lake.root / part.file for part in damaged)])
    audit.delete_spare(lake, contents, found, loaded_through=0)
    lake.begin(contents)
    if losses:
        issues = [Issue(code="lake_damaged", path=path, reason=why) for path, why in losses.items()]
        upkeep.give_up(lake, contents, damaged, issues)
    warnings = [f"{path}: {why}" for path, why in losses.items()]
    return warnings + [f"{len(moved)} files that no manifest names were moved to {folder}, unread"] * bool(moved)


def rebuild(data: Path, settings: Settings, skip_damaged: bool = False) -> list[str]:
    """Make the warehouse from whichever lake is there. Gives warnings."""
    lake = _existing_lake(data)
    with data_folder.locked(data, settings) as cleanup:
        contents = lake.read()
        is_other_lake = build_info.mismatch(data, contents.state)
        warnings = _set_aside(lake, contents, skip_damaged)
        has_lost_records = contents.state.set_aside_at > build_info.loaded_through(data)
        if (is_other_lake or has_lost_records) and (data / FILE_NAME).exists():
            kept = data / _OLD_WAREHOUSE.format(time.strftime("%Y%m%dT%H%M%S"))
            if not kept.exists():
                os.link(data / FILE_NAME, kept)
            warnings.append(f"the last warehouse may hold rows that this lake does not, so it is kept as {kept}")
        harvest = Harvest(
            lake, contents, settings, Request("rebuild"), data_folder.settle_privacy(data, settings).masks
        )
        harvest = screening(harvest)
        harvest.batch.streams += retirements(harvest)
        harvest.commit_settings()
        return warnings + _build(data, contents.state, settings, cleanup)


def redact(data: Path, settings: Settings) -> tuple[int, list[str]]:
    """Mask the lake again, and make all that comes from it anew. Gives the number of files rewritten, and warnings."""
    _existing_lake(data)
    with data_folder.locked(data, settings) as cleanup:
        lake, contents = data_folder.open_lake(data)
        rewritten = upkeep.redact(lake, contents, masks := data_folder.settle_privacy(data, settings).masks)
        Journal(lake.root).mask(lambda text: secrets.mask(text, masks))
        for mail in data.glob("outbox/*.eml"):
            mail.unlink()
        warnings = _build(data, contents.state, settings, cleanup)
        audit.delete_spare(lake, contents, audit.examine(lake, contents), build_info.loaded_through(data))
        export.refresh(data, settings)
        if (data / page.FILE_NAME).exists():
            page.write_nightly(data, settings)
    reason = "not rewritten, and may still hold the text; delete it if it is not needed"
    return rewritten, warnings + [f"{path}: {reason}" for path in upkeep.set_aside(lake)]
