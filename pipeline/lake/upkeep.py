"""Replace the lake's files: merge small ones, mask stored text again, and set aside what cannot be used.

New files are written first, and one checkpoint manifest then commits them all. `audit` deletes the old ones later.
"""

import uuid
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import Failure
from ..parsers import secrets
from ..parsers.ads import records as ad_records
from ..parsers.events import records as event_records
from ..parsers.masks import Masks
from . import migrations, parts, retired
from .manifest import Issue, Manifest, Part, Table
from .store import Contents, Lake

COMPACT_AFTER_BATCHES = 30
_SMALL_TEXT_BYTES = 32 << 20
_MERGED_TEXT_BYTES = 256 << 20
_ROW_GROUP_BYTES = 8 << 20


def _checkpoint(lake: Lake, contents: Contents, state: Manifest, retire_through: int) -> None:
    """Commit a manifest that holds all of `state`, and so replaces all before it."""
    assert contents.index
    state = retired.retire(lake.root, contents.index.writer, state, retire_through)
    # Of each source, only the last successful check and the last failed one are kept. Nothing asks for older ones.
    checks = list({(check.source, check.error is None): check for check in state.checks}.values())
    lake.commit(contents, msgspec.structs.replace(state, is_checkpoint=True, checks=checks))


def revise(lake: Lake, contents: Contents, whole: Manifest) -> None:
    """Commit `whole`, a changed result of `retired.whole`, in place of all that the lake held. It forces a rebuild."""
    through = max((part.batch for part in contents.state.retired), default=0)
    _checkpoint(lake, contents, msgspec.structs.replace(whole, revised_at=contents.state.batch + 1), through)


def _writer(lake: Lake, contents: Contents, table: Table) -> parts.PartWriter:
    assert contents.index
    return parts.PartWriter(lake.root, table, contents.index.writer)


def _merge(lake: Lake, contents: Contents, group: list[Part]) -> Part:
    writer = _writer(lake, contents, group[0].table)
    waiting: list[pa.Table] = []
    for part in group:
        waiting.append(pq.ParquetFile(lake.root / part.file).read())
        if sum(table.nbytes for table in waiting) > _ROW_GROUP_BYTES or part is group[-1]:
            writer.write(pa.concat_tables(waiting))
            waiting = []
    [merged] = writer.close()
    merged.batch = max(part.batch for part in group)
    merged.first_batch = min(part.first_batch or part.batch for part in group)
    return merged


def compact(lake: Lake, contents: Contents, loaded_through: int) -> None:
    """Merge the small files that the warehouse has loaded, and retire what has not changed for some nights."""
    kept: list[Part] = []
    groups: dict[str, list[list[Part]]] = {}
    for part in contents.state.parts:
        is_ready = part.text_bytes < _SMALL_TEXT_BYTES and part.batch <= loaded_through
        if not is_ready or parts.is_damaged(lake.root, part):
            kept.append(part)
            continue
        own = groups.setdefault(part.table, [[]])
        if sum(other.text_bytes for other in own[-1]) > _MERGED_TEXT_BYTES:
            own.append([])
        own[-1].append(part)
    merged = [_merge(lake, contents, group) if group[1:] else group[0] for own in groups.values() for group in own]
    state = msgspec.structs.replace(contents.state, parts=sorted(kept + merged, key=lambda part: part.batch))
    _checkpoint(lake, contents, state, min(loaded_through, state.batch - COMPACT_AFTER_BATCHES // 4))


def masked(table: Table, texts: pa.StringArray, masks: Masks) -> pa.StringArray:
    if table == "dags":
        return pa.array([secrets.mask_file(text, masks) for text in texts.to_pylist()], pa.string())
    return (ad_records.mask_again if table == "ads" else event_records.mask)(texts, masks)


def rewritten(lake: Lake, contents: Contents, part: Part, edit: Callable[[pa.Table], pa.Table]) -> list[Part]:
    """Write an edited copy of a part. Gives the part itself if nothing changed, and no part if no record is left."""
    if parts.is_damaged(lake.root, part):
        raise Failure(parts.damage_report(lake.root, part))
    file, writer, has_changed = pq.ParquetFile(lake.root / part.file), _writer(lake, contents, part.table), False
    for group in range(file.num_row_groups):
        new = edit(records := file.read_row_group(group))
        has_changed |= not new.equals(records)
        writer.write(new)
    written = writer.close()
    if not has_changed:
        (lake.root / writer.file).unlink(missing_ok=True)
        return [part]
    return [msgspec.structs.replace(new, batch=part.batch, first_batch=part.first_batch) for new in written]


def _redacted(lake: Lake, contents: Contents, part: Part, masks: Masks) -> Part:
    def mask(records: pa.Table) -> pa.Table:
        texts = masked(part.table, records["text"].combine_chunks(), masks)
        return records.set_column(records.schema.get_field_index("text"), "text", texts)

    return rewritten(lake, contents, part, mask)[0]


def redact(lake: Lake, contents: Contents, masks: Masks) -> int:
    """Apply today's masks, and `drop`, to everything stored. Gives the number of files that were rewritten."""
    state = retired.whole(lake.root, contents.state)
    redacted = [_redacted(lake, contents, part, masks) for part in state.parts]
    issues = [msgspec.structs.replace(issue, reason=secrets.mask(issue.reason, masks)) for issue in state.issues]
    revise(lake, contents, msgspec.structs.replace(state, parts=redacted, issues=issues))
    return sum(new is not old for new, old in zip(redacted, state.parts, strict=True))


def move_aside(lake: Lake, files: Iterable[Path]) -> None:
    """Move files to `set-aside/`, where no run reads them, for the operator to keep or delete."""
    folder = lake.root / "set-aside"
    for path in filter(Path.exists, files):
        folder.mkdir(exist_ok=True)
        is_taken = (folder / path.name).exists()
        path.replace(folder / (f"{uuid.uuid4().hex[:8]}-{path.name}" if is_taken else path.name))


def set_aside(lake: Lake) -> list[Path]:
    """What has been set aside in and beside the lake. Nothing rewrites it."""
    paths = [lake.root / "set-aside", migrations.old_set_aside_folder(lake.root), *lake.root.parent.glob("set-aside*")]
    return list(filter(Path.exists, paths))


def give_up(lake: Lake, contents: Contents, damaged: list[Part], losses: list[Issue]) -> None:
    """Drop the damaged parts and record the losses. Every cursor is forgotten, so that the sources are read again."""
    sound = [part for part in contents.state.retired if part not in damaged]
    state = retired.whole(lake.root, msgspec.structs.replace(contents.state, retired=sound))
    without = msgspec.structs.replace(
        state,
        parts=[part for part in state.parts if part not in damaged],
        streams=[msgspec.structs.replace(stream, spans=[]) for stream in state.streams],
        cursors=[],
        issues=state.issues + losses,
        set_aside_at=state.batch + 1,
    )
    revise(lake, contents, without)
    move_aside(lake, [lake.manifest_file(batch) for batch in lake.batches() if batch < contents.first_needed])
