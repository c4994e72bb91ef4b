"""The entries of the lake's manifests, as the Arrow tables that models read as staged_<name>."""

from collections.abc import Sequence

import pyarrow as pa

from ..lake.manifest import LASTING, Manifest
from ..parsers.rotations import without_rotation

_TEXT, _INT, _REAL, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


def _table(entries: Sequence[object], **columns: pa.DataType) -> pa.Table:
    return pa.table({name: pa.array([getattr(one, name) for one in entries], kind) for name, kind in columns.items()})


def moved_dags(news: Manifest) -> set[str]:
    """Both ends of each move. The DAGs at these paths are forgotten, and all of their readings are loaded again."""
    return {path for stream in news.streams if stream.moved_to for path in (stream.path, *stream.moved_to)}


def tables(news: Manifest) -> dict[str, pa.Table]:
    issues = [issue for issue in news.issues if not issue.is_early]
    spans = [{"stream": own.id, "start": span.start, "batch": span.batch} for own in news.streams for span in own.spans]
    return {
        "streams": _table(
            news.streams, id=_INT, path=_TEXT, form=_TEXT, schedd=_TEXT, head=_TEXT, records=_INT, replaces=_INT,
            modified_at=_REAL, is_global=_FLAG, timezone=_TEXT, year=pa.int32(), length=_INT, batch=_INT,
        ).append_column("log_name", pa.array([without_rotation(own.path) for own in news.streams], _TEXT)),
        "cursors": _table(news.cursors, batch=_INT, path=_TEXT, kind=_TEXT, records=_INT),
        "spans": pa.Table.from_pylist(spans, pa.schema(dict.fromkeys(("stream", "start", "batch"), _INT))),
        "issues": _table(
            issues, batch=_INT, kind=_TEXT, code=_TEXT, path=_TEXT, reason=_TEXT, position=_INT, stream=_INT,
        ).append_column("is_lasting", pa.array([issue.code in LASTING for issue in issues], _FLAG)),
        "resolutions": _table(news.resolutions, batch=_INT, code=_TEXT, path=_TEXT, position=_INT),
        "checks": _table(news.checks, batch=_INT, source=_TEXT, is_configured=_FLAG, error=_TEXT, as_of=_REAL),
        "harvests": _table(
            news.runs, batch=_INT, command=_TEXT, started_at=_REAL, ended_at=_REAL, files=_INT, ads=_INT, events=_INT,
            dags=_INT, issues=_INT, failures=_INT,
        ),
        "moved_dags": pa.table({"dag_path": pa.array(sorted(moved_dags(news)), _TEXT)}),
    }  # fmt: skip
