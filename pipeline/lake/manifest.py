"""What a manifest and the index hold. A change that stored lakes do not fit needs a step in `migrations`."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

FORMAT = 2

Table = Literal["ads", "events", "dags"]
TABLES: tuple[Table, ...] = ("ads", "events", "dags")

# The code and kind of each problem that lasts until a later harvest no longer finds it.
LASTING = {
    "source_failed": "source",
    "folder_unreadable": "source",
    "file_unreadable": "record",
    "record_unfinished": "record",
    "line_unfinished": "record",
    "file_unrelated": "record",
    "link_not_followed": "record",
    "no_epoch_history": "note",
    "no_remote_history": "note",
}
# Likewise of each that is a loss for good.
LOSSES = {
    "record_unreadable": "record",
    "file_edited": "gap",
    "file_truncated": "gap",
    "history_gap": "gap",
    "lake_damaged": "gap",
}


class Entry(Struct, kw_only=True, omit_defaults=True):
    batch: int = 0  # the batch that wrote it


class Part(Entry, kw_only=True):
    """A Parquet file of records."""

    table: Table
    file: str  # relative to the lake
    rows: int
    text_bytes: int
    size: int
    digest: str
    first_batch: int | None = None  # of a file made by merging others


class Span(Struct, array_like=True):
    """A stretch of a source that has been read."""

    start: int
    end: int
    digest: str
    batch: int = 0  # that committed it


class Stream(Entry, kw_only=True):
    """A sequence of records that only grows: a file's content under any name, a daemon's answer, a DAG run.

    A record's place in the lake is its stream and its position in that.
    """

    id: int
    path: str  # where it was first read
    # A key of parsers.formats.FORMATS, dagman or job_outputs. Of a daemon: queue, history_reply, epoch_reply,
    # machines, accounting or schedds; sample, which is machines in short; or retirement, which holds no records and
    # says that a schedd was excluded.
    form: str
    records: int = 0
    modified_at: float
    head: str = ""  # a digest of the first bytes; a global EventLog's id; a DAG run's first execution; a sample's file
    spans: list[Span] = []
    is_global: bool = False
    is_open_ended: bool = False  # its last ad was taken without its closing line, so may have been incomplete
    replaces: int | None = None  # an open-ended stream that this one holds all of
    schedd: str | None = None
    timezone: str = "UTC"  # as decided when it was read
    configured_timezone: str | None = None  # what the settings said then
    year: int | None = None
    year_set_by: str | None = None  # source:PATH, settings:FILE or dagman.out
    link_target: str | None = None  # if `path` was a symbolic link
    moved_to: tuple[str, ...] = ()  # each later path of a DAG run

    @property
    def current_path(self) -> str:
        return self.moved_to[-1] if self.moved_to else self.path

    @property
    def length(self) -> int:
        return self.spans[-1].end if self.spans else 0


class Backlog(Struct):
    """Records of a schedd that were too many for one answer, and of which some pages have been read."""

    newest: tuple[str, ...]  # the two newest of them
    count: int  # about how many they are
    ad_bytes: int
    next_page: int = 0  # see sources/pool/pages.py
    has_gap: bool = False  # and it has been reported


class Cursor(Entry, kw_only=True):
    """How far a file or daemon has been read."""

    path: str
    kind: str
    stream: int | None = None
    records: int = 0
    signature: tuple[int, ...] = ()  # while this holds, the file is not opened; its inode comes first
    last_jobs: tuple[str, ...] = ()  # a schedd's newest history records, newest first
    last_epochs: tuple[str, ...] = ()  # likewise of its epoch history
    job_backlog: Backlog | None = None
    epoch_backlog: Backlog | None = None
    collector: str | None = None  # that knows the schedd, and where it said the schedd is
    address: str | None = None
    version: str | None = None
    is_running: bool = False  # a DAG that had not ended
    owner: int | None = None  # a DAG's
    leads: tuple[str, ...] = ()  # a DAG's own logs, and its sub-DAGs
    unread: dict[str, tuple[int, ...]] = {}  # files of a DAG that could not be read, each with its signature then
    error: str | None = None  # why the file, as it is, cannot be read to its end


class Issue(Entry, kw_only=True):
    code: str = ""  # a key of LASTING or LOSSES
    path: str
    reason: str
    kind: str = ""  # follows from the code
    position: int | None = None
    stream: int | None = None
    is_early: bool = False  # of an instalment: it is not loaded, and the run that ends the harvest reports it again
    account: str | int | None = None  # of a file that a job or a DAG led to: whose it must be, by name or number

    def __post_init__(self) -> None:
        self.kind = self.kind or (LASTING | LOSSES)[self.code]

    @property
    def key(self) -> tuple[str, str, int | None]:
        """The same for each report of one problem."""
        return self.code, self.path, self.position if self.stream else None


class Resolution(Entry, kw_only=True):
    """The end of a lasting problem, which is named by the key of its issues."""

    code: str
    path: str
    position: int | None = None


class Check(Entry, kw_only=True):
    """One look at a source that the settings or the command line name."""

    source: str
    is_configured: bool = False
    error: str | None = None
    is_partial: bool = False  # the error is of one file, and the rest was read


class Run(Entry, kw_only=True):
    command: str
    started_at: float
    ended_at: float
    files: int = 0
    ads: int = 0
    events: int = 0
    dags: int = 0


class Manifest(Struct, omit_defaults=True):
    """One batch; also a task's share of one, and the sum of all of them."""

    parts: list[Part] = []
    streams: list[Stream] = []
    cursors: list[Cursor] = []
    issues: list[Issue] = []
    checks: list[Check] = []
    runs: list[Run] = []
    resolutions: list[Resolution] = []
    batch: int = 0
    is_checkpoint: bool = False  # it stands for every earlier manifest
    previous: str | None = None  # the digest of the manifest before it; empty for the first
    revised_at: int = 0  # the last batch that changed earlier records or their clocks, so that a warehouse is rebuilt
    set_aside_at: int = 0  # the last checkpoint that left records out

    @classmethod
    def sum(cls, manifests: Iterable["Manifest"], batch: int) -> "Manifest":
        """With the latest of each stream and cursor."""
        state = cls(batch=batch)
        for manifest in manifests:
            state.add(manifest)
            state.revised_at = max(state.revised_at, manifest.revised_at)
            state.set_aside_at = max(state.set_aside_at, manifest.set_aside_at)
        state.streams = list({stream.id: stream for stream in state.streams}.values())
        state.cursors = list({cursor.path: cursor for cursor in state.cursors}.values())
        return state

    def lists(self) -> list[list]:
        return [self.parts, self.streams, self.cursors, self.issues, self.checks, self.runs, self.resolutions]

    def add(self, other: "Manifest") -> None:
        for own, more in zip(self.lists(), other.lists(), strict=True):
            own += more

    def after(self, batch: int) -> "Manifest":
        later = ([entry for entry in entries if entry.batch > batch] for entries in self.lists())
        parts, streams, cursors, issues, checks, runs, resolutions = later
        return Manifest(parts, streams, cursors, issues, checks, runs, resolutions, self.batch)

    def instalments(self) -> "Manifest":
        """What was committed of a backlog by runs that did not get to their end."""
        later = self.after(max((run.batch for run in self.runs), default=0))
        return later if later.parts else Manifest()

    def open_issues(self) -> list[Issue]:
        """The latest report of each lasting problem that has not ended."""
        ended = {(own.code, own.path, own.position): own.batch for own in self.resolutions}
        latest = {issue.key: issue for issue in self.issues if issue.code in LASTING and not issue.is_early}
        return [issue for key, issue in latest.items() if issue.batch > ended.get(key, 0)]

    @property
    def has_news(self) -> bool:
        return bool(self.parts or self.streams or self.cursors or self.issues or self.resolutions)


class Index(Struct):
    manifests: dict[int, str]  # the digest of each, from the last checkpoint on
    files: list[str]  # the lake's other files that a restore must bring back
    writer: str  # the latest run to write; the names of its Parquet files begin with this
