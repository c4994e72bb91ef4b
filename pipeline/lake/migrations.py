"""Bring a manifest that an earlier release wrote up to date, as it is read. Its file stays as it is."""

import re

from .manifest import Issue, Manifest

# Issues once had no code. Here is the code of each: by its kind, and the first of these patterns that its reason has.
_CODES = {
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


def _code(issue: Issue) -> str:
    return next(code for pattern, code in _CODES[issue.kind].items() if re.search(pattern, issue.reason))


def upgrade(manifest: Manifest) -> None:
    for issue in manifest.issues:
        issue.code = issue.code or _code(issue)
    for stream in manifest.streams:
        for span in stream.spans:
            span.batch = span.batch or stream.batch
        if stream.form == "dagman":
            # The key of an execution once ended in DAGMan's process id.
            stream.head = stream.head.partition("/")[0]
