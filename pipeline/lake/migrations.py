"""All that is known of the formats that earlier releases stored. The other modules describe only today's.

Format 2 lacks only what format 3 added, and a release that wrote it would misread: retired entries, streams from other
lakes, readings of a DAG that continue one another, and forgotten jobs.

Format 1 differs from format 2 in that:

- there is no `index.json` and no `privacy.json`;
- a manifest does not name the digest of the one before it;
- the name of a Parquet file does not begin with the id of the run that wrote it;
- the stream of a DAG run has no `head` and no `spans`.

Manifests and Parquet files are never rewritten, so a lake that began in format 1 keeps such files after its upgrade.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from .manifest import FORMAT, Cursor, Manifest

READABLE_FORMATS = tuple(str(number) for number in range(1, FORMAT + 1))

# The code for an issue that was stored without one: by its kind, and then by the first pattern that its reason matches.
_ISSUE_CODES = {
    "source": {"^folder not searched": "folder_unreadable", "": "source_failed"},
    "note": {"": "no_epoch_history"},
    "gap": {
        "^edited in place": "file_edited",
        "^truncated, replaced": "file_truncated",
        "^(epoch )?history ": "history_gap",
        "": "lake_damaged",
    },
    "record": {
        "^not read|^the DAG's structure": "file_unreadable",
        "^unfinished last record": "record_unfinished",
        "^unfinished last line": "line_unfinished",
        "^not an HTCondor": "file_unrelated",
        "^a link to the folder": "link_not_followed",
        "": "record_unreadable",
    },
}


def upgrade_manifest(manifest: Manifest) -> None:
    """Bring a manifest that was just read up to date, in memory. Its file stays as it is."""
    _add_issue_codes(manifest)
    _add_span_batches(manifest)
    _drop_process_ids(manifest)
    _count_issues(manifest)


def _add_issue_codes(manifest: Manifest) -> None:
    for issue in manifest.issues:
        if not issue.code:
            codes = _ISSUE_CODES[issue.kind]
            issue.code = next(code for pattern, code in codes.items() if re.search(pattern, issue.reason))


def _add_span_batches(manifest: Manifest) -> None:
    """A span that does not say which batch committed it takes the batch of its stream."""
    for stream in manifest.streams:
        for span in stream.spans:
            span.batch = span.batch or stream.batch


def _drop_process_ids(manifest: Manifest) -> None:
    """A DAG run's `head` is the key of its first execution. Such keys once ended in "/" and DAGMan's process id."""
    for stream in manifest.streams:
        if stream.form == "dagman":
            stream.head = stream.head.partition("/")[0]


def _count_issues(manifest: Manifest) -> None:
    """A run of format 1 or 2 did not count its issues. They are in the same manifest."""
    by_batch = defaultdict(list)
    for issue in (issue for issue in manifest.issues if not issue.is_early):
        by_batch[issue.batch].append(issue)
    for run in (run for run in manifest.runs if not run.issues and run.batch in by_batch):
        run.count(by_batch[run.batch])


def upgrade_folder(root: Path) -> None:
    """Delete the file in which format 1 described the warehouse beside the lake. Nothing reads it any more."""
    (root.parent / ".warehouse.duckdb.seal").unlink(missing_ok=True)


def format_has_index(stamp: str) -> bool:
    """`stamp` is the content of the lake's FORMAT file."""
    return stamp != "1"


def guess_format(root: Path) -> int:
    """The format of a lake whose FORMAT file is lost."""
    return FORMAT if (root / "index.json").exists() else 1


def last_batch_without_index(batches: Iterable[int], read: Callable[[int], Manifest | None]) -> int:
    """The last batch of a lake of format 1. `read` gives None for a damaged manifest, which counts as the lake's own.

    A manifest that names the one before it is of format 2. It may be left from a lake that this one was restored over.
    """
    return max((batch for batch in batches if (own := read(batch)) is None or own.previous is None), default=0)


def may_have_lost_its_manifest(file: str) -> bool:
    """For a Parquet file that no manifest names, in a lake without an index.

    Format 1 does not record how many manifests there are, so a file of that format may belong to a lost last one.
    """
    return "-" not in Path(file).name


def was_exported_with_pseudonyms(root: Path) -> bool:
    """For a lake without `privacy.json`. Format 1 stored no such setting, but made the key at the first such export."""
    return (root / "pseudonym-key").exists()


def dagman_out_identity(cursor: Cursor) -> Hashable:
    """Recognises a moved dagman.out whose stream has no `head`, by what a move keeps: its name, size and time."""
    return os.path.basename(cursor.path), cursor.signature[1:3]


def old_set_aside_folder(root: Path) -> Path:
    """Where format 1 put damaged files, which now go to `set-aside/`. An upgrade leaves them there."""
    return root / "damaged"
