"""Keep the lake's files few, and set damaged ones aside. Both end in a checkpoint manifest."""

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from . import parts
from .manifest import Issue, Manifest, Part
from .store import Lake

COMPACT_AFTER_BATCHES = 30
_SMALL_TEXT_BYTES = 32 << 20
_MERGED_TEXT_BYTES = 256 << 20
_ROW_GROUP_BYTES = 8 << 20


def _merge(lake: Lake, group: list[Part]) -> Part:
    writer = parts.PartWriter(lake.root, group[0].table)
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


def _checkpoint(lake: Lake, state: Manifest, **changes: object) -> None:
    # Only the last look at each source and the last good one are ever asked for.
    checks = list({(check.source, check.error is None): check for check in state.checks}.values())
    lake.commit(msgspec.structs.replace(state, is_checkpoint=True, checks=checks, **changes), state.batch + 1)


def compact(lake: Lake, state: Manifest, loaded_through: int) -> None:
    """Merge small files that the warehouse has loaded. The old ones stay until a later sweep."""
    kept: list[Part] = []
    groups: dict[str, list[list[Part]]] = {}
    for part in state.parts:
        is_ready = part.text_bytes < _SMALL_TEXT_BYTES and part.batch <= loaded_through
        if not is_ready or parts.is_damaged(lake.root, part):
            kept.append(part)
            continue
        own = groups.setdefault(part.table, [[]])
        if sum(other.text_bytes for other in own[-1]) > _MERGED_TEXT_BYTES:
            own.append([])
        own[-1].append(part)
    merged = [_merge(lake, group) if len(group) > 1 else group[0] for own in groups.values() for group in own]
    _checkpoint(lake, state, parts=sorted(kept + merged, key=lambda part: part.batch))


def set_aside(lake: Lake, state: Manifest, damaged: list[Part]) -> None:
    """Record the loss, and forget every cursor so that whatever still exists is read again."""
    (lake.root / "damaged").mkdir(exist_ok=True)
    issues = []
    for part in damaged:
        path = lake.root / part.file
        if path.exists():
            path.replace(lake.root / "damaged" / path.name)
        reason = f"damaged lake file set aside: its {part.rows} records are missing unless their sources still exist"
        issues.append(Issue(kind="gap", path=str(path), reason=reason))
    _checkpoint(
        lake,
        state,
        parts=[part for part in state.parts if part not in damaged],
        streams=[msgspec.structs.replace(stream, spans=[]) for stream in state.streams],
        cursors=[],
        issues=state.issues + issues,
    )
