"""Compare the files in the lake with its manifests. A file that they do not name is deleted only if proven spare."""

from dataclasses import dataclass, field
from pathlib import Path

from ..errors import Failure
from . import migrations, parts
from .manifest import Manifest
from .store import Contents, Lake

_NAMED_IN_A_MESSAGE = 3


@dataclass
class Audit:
    abandoned: list[Path] = field(default_factory=list)  # written by the last run, which never committed them
    superseded: list[Path] = field(default_factory=list)  # Parquet files, then manifests, that a checkpoint replaced
    successors: set[str] = field(default_factory=set)  # the files that now hold the records of the superseded ones
    unexplained: list[Path] = field(default_factory=list)  # named by no manifest; may be the only copy of some records
    is_incomplete: bool = False  # manifests are missing, or may be


def _superseded_manifest(lake: Lake, batch: int, state: Manifest) -> Manifest | None:
    """A manifest from before the last checkpoint, if that checkpoint is known to hold all of its records."""
    try:
        manifest = lake.decode(batch)[0]
    except (OSError, ValueError):
        return None
    runs = {(run.batch, run.started_at) for run in state.runs}
    is_ours = all((run.batch, run.started_at) in runs for run in manifest.runs)
    return manifest if is_ours and batch >= state.set_aside_at else None


def examine(lake: Lake, contents: Contents) -> Audit:
    """Sort the files that the current manifests do not name into abandoned, superseded and unexplained ones."""
    audit, named = Audit(), {part.file for part in contents.state.files}
    named_earlier, earlier = set[str](), []
    for batch in lake.batches():
        if batch < contents.first_needed and (manifest := _superseded_manifest(lake, batch, contents.state)):
            named_earlier |= {part.file for part in manifest.files}
            earlier.append(lake.manifest_file(batch))
        elif batch not in contents.digests:
            audit.unexplained.append(lake.manifest_file(batch))
    for file in sorted(lake.parquet_files() - named):
        if file in named_earlier:
            audit.superseded.append(lake.root / file)
        elif contents.index and parts.writer_of(file) == contents.index.writer:
            audit.abandoned.append(lake.root / file)
        else:
            audit.unexplained.append(lake.root / file)
            audit.is_incomplete |= not contents.index and migrations.may_have_lost_its_manifest(file)
    if audit.superseded:
        audit.successors = {part.file for part in contents.state.files if part.batch < contents.first_needed}
        audit.successors -= named_earlier
    audit.superseded += earlier
    audit.is_incomplete |= bool(contents.faults)
    return audit


def some(things: list) -> str:
    """The first few things, and how many more there are, for a message."""
    more = len(things) - _NAMED_IN_A_MESSAGE
    return "; ".join(map(str, things[:_NAMED_IN_A_MESSAGE])) + (f"; and {more} more" if more > 0 else "")


def complaint(lake: Lake, contents: Contents, audit: Audit) -> str | None:
    """A message that says why no run may write to this lake, and what to do about it. None if the lake is sound."""
    give_up = "go on without what is missing with `condorlake rebuild --skip-damaged`, which deletes nothing"
    if contents.faults:
        return f"{some(sorted(contents.faults))}. Finish restoring the lake from its backup, or {give_up}"
    if audit.is_incomplete:
        return (
            f"{lake.manifest_file(contents.state.batch + 1)}: manifest missing, unless the last run was killed: none"
            f" names {some(audit.unexplained)}. Finish restoring the lake from its backup, or {give_up}"
        )
    if audit.unexplained:
        return (
            f"{some(audit.unexplained)}: named by no manifest of this lake. If a restore is under way, finish it;"
            f" `condorlake rebuild` then moves what is left over to {lake.root / 'set-aside'}"
        )
    return None


def require_sound(lake: Lake, contents: Contents, audit: Audit) -> None:
    if reason := complaint(lake, contents, audit):
        raise Failure(f"{reason}. Nothing was changed")


def delete_spare(lake: Lake, contents: Contents, audit: Audit, loaded_through: int) -> None:
    """Delete the abandoned and the superseded files. `loaded_through` is from `build_info.settled_through`.

    Superseded files stay while the warehouse's views may read them, or while a file that replaced them is damaged.
    """
    successors = (part for part in contents.state.files if part.file in audit.successors)
    is_safe = loaded_through >= contents.first_needed and not any(parts.is_damaged(lake.root, p) for p in successors)
    for path in audit.abandoned + (audit.superseded if is_safe else []):
        path.unlink(missing_ok=True)
