"""Compare tonight's problems with those of earlier harvests, to find which are new and which have ended."""

import os
from collections import defaultdict

from ..lake.manifest import Issue, Manifest, Resolution
from ..parsers import rotations
from .files import access


def news(state: Manifest, issues: list[Issue]) -> list[Issue]:
    """The issues to record: those not already open with the same reason. A failed source is recorded every time."""
    recorded = {(old.key, old.reason) for old in state.open_issues() if old.kind != "source"}
    return [new for new in issues if (new.key, new.reason) not in recorded]


class Coverage:
    """Which sources and folders a harvest has read."""

    def __init__(self, batch: Manifest, is_configured: bool, machines_read: dict[str, bool]) -> None:
        self._is_configured, self._machines_read = is_configured, machines_read
        self._was_read: dict[str, bool] = defaultdict(lambda: True)
        for check in batch.checks:
            real = access.without_linked_folders(check.source) if os.path.isabs(check.source) else check.source
            for source in {check.source, real}:
                self._was_read[source] &= check.error is None or check.is_partial
        for issue in batch.issues:
            if issue.code == "folder_unreadable":
                self._was_read[issue.path] = False

    def would_have_found(self, issue: Issue) -> bool:
        """Whether this harvest would have met the problem if it were still there.

        Also true if the problem no longer matters, because its file is gone or its source has left the settings.
        """
        if issue.machine:
            return self._machines_read.get(issue.machine, self._is_configured)
        if not os.path.isabs(issue.path):
            has_every_collector = all(own for name, own in self._was_read.items() if name.startswith("collector:"))
            return self._was_read.get(issue.path, self._is_configured and has_every_collector)
        folders = (issue.path[:at] for at, char in enumerate(issue.path) if char == "/")
        sources = {issue.path, rotations.rotated_from(issue.path), *folders} & self._was_read.keys()
        if sources:
            return all(self._was_read[source] for source in sources)
        return self._is_configured or access.is_missing(issue.path)


def ended(state: Manifest, batch: Manifest, unchanged: list[Issue], coverage: Coverage) -> list[Resolution]:
    """The open problems that tonight's harvest shows to be over.

    `unchanged` are the problems of files that were not opened tonight because they have not changed. They go on.
    """
    reported = {issue.key for issue in (*batch.issues, *unchanged)}
    read = {cursor.path for cursor in batch.cursors}
    lengths = {stream.id: stream.length for stream in (*state.streams, *batch.streams)}

    def is_over(issue: Issue) -> bool:
        if issue.machine:
            return coverage.would_have_found(issue)
        was_read = issue.kind == "record" and issue.path in read
        if issue.code == "record_unfinished":
            # It may also have been finished in a file that has another name by now.
            return was_read or lengths.get(issue.stream or 0, 0) > (issue.position or 0)
        return was_read or (issue.code != "line_unfinished" and coverage.would_have_found(issue))

    over = (issue.key for issue in state.open_issues() if issue.key not in reported and is_over(issue))
    return [Resolution(code=code, path=path, position=position) for code, path, position in over]
