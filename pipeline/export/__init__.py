"""Write tables and views as typed, described Parquet: a folder each, and for large ones a file a day."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import duckdb
import pyarrow as pa

from ..config import Settings
from ..errors import Failure, UsageError
from ..lake import privacy
from ..lake.store import PRIVACY_FILE, Lake
from ..warehouse.connection import explain, first_line, narrow, open_for_reports
from ..warehouse.schema import sql_files
from . import files, pseudonyms, readers, receipts
from .relation import Relation


@dataclass(frozen=True)
class Selection:
    relations: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None
    people: Mapping[str, str] = field(default_factory=dict)  # the variables `owner` and `acct_group`, if given


def export(data: Path, settings: Settings, output: Path | None = None, selection: Selection | None = None) -> int:
    """Make `output` hold the selection, and give the number of files that had to be written."""
    selection, output, lake = selection or Selection(), output or data / "export", Lake(data / "lake")
    if selection.people and output == data / "export":
        raise UsageError("an export for one group or owner needs a folder of its own; name one with --output")
    with open_for_reports(data, settings.warehouse.memory_mb) as db:
        in_force = privacy.in_force(lake, settings)
        is_undecided = settings.export.pseudonymise is None and not (lake.root / PRIVACY_FILE).exists()
        if is_undecided and not in_force.pseudonymise and any(map(pseudonyms.has_files, {output, data / "export"})):
            raise Failure(
                f"{lake.root / PRIVACY_FILE}: missing, and the last export has pseudonyms;"
                " finish restoring the lake, or set export.pseudonymise to true or false"
            )
        privacy.remember(lake, in_force)
        output.mkdir(parents=True, exist_ok=True)
        with files.locked(output):
            readers.check_folder(output, selection.people)
            [(own_views,)] = db.execute("select own_views from internal.state").fetchall()
            ours = {name: file for name, file in sql_files.public_relations().items() if name not in own_views}
            if selection.people:
                ours = readers.relations_to_hand_over(ours, selection.relations)
            # What was exported on request before is kept current too, or it would outlive a change of settings.
            earlier = [folder.name for folder in output.iterdir() if folder.name in ours]
            key = privacy.pseudonym_key(lake) if in_force.pseudonymise else None
            if key:
                for folder in {output, *filter(lambda own: os.access(own, os.W_OK), [data / "export"])}:
                    pseudonyms.remove_clear_files(folder, receipts.read(data, folder))
                earlier = [name for name in earlier if name != "job_ads"]
            narrow(db, since=selection.since, until=selection.until, **selection.people)
            written, held = 0, receipts.read(data, output)
            by_default = [name for name, file in ours.items() if "export" in file.header]
            for name in selection.relations or dict.fromkeys([*by_default, *earlier]):
                try:
                    relation = Relation(db, name, ours.get(name), output / name, key, selection.people)
                    last = held.pop(name, None)
                    if selection.since or selection.until or selection.people:
                        written += relation.write()
                    else:
                        count, held[name] = relation.update(last)
                        written += count
                except (duckdb.Error, pa.ArrowException) as error:
                    reason = explain(error) if name in ours else f"{first_line(error)}; change the view's column"
                    raise Failure(f"{name}: not exported: {reason}") from error
            receipts.write(data, output, held)
    return written


def refresh(data: Path, settings: Settings) -> None:
    """Write again whatever the data folder's own export holds, own views included; remove what no longer exists."""
    for folder in sorted({path.parent for path in files.exported(data / "export")}):
        try:
            export(data, settings, selection=Selection([folder.name]))
        except UsageError:
            files.remove(path for path in files.exported(data / "export") if path.parent == folder)
