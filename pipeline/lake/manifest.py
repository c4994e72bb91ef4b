"""What a manifest holds. Changing these shapes changes the lake's format."""

from typing import Literal

from msgspec import Struct

FORMAT = 1

Table = Literal["ads", "events", "dags"]
IssueKind = Literal["record", "value", "gap", "source"]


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


class Stream(Entry, kw_only=True):
    """A sequence of records that only grows: a file's content under any name, a daemon's answer, a DAG run.

    A record's place in the lake is its stream and its position in that.
    """

    id: int
    path: str  # where it was first read
    form: str  # a parsers.recognise.Format, or from a daemon: queue, history_reply, machines, schedds
    records: int = 0
    modified_at: float
    head: str = ""  # a digest of the first bytes; a global EventLog's id
    spans: list[Span] = []
    is_global: bool = False
    is_open_ended: bool = False  # its last ad was taken without its closing line, so may have been incomplete
    replaces: int | None = None  # an open-ended stream that this one holds all of
    schedd: str | None = None
    timezone: str = "UTC"  # as decided when it was read
    configured_timezone: str | None = None  # what the settings said then
    year: int | None = None

    @property
    def length(self) -> int:
        return self.spans[-1].end if self.spans else 0


class Cursor(Entry, kw_only=True):
    """How far a file or daemon has been read."""

    path: str
    kind: str
    stream: int | None = None
    records: int = 0
    signature: tuple[int, ...] = ()  # while this holds, the file is not opened; its inode comes first
    last_jobs: tuple[str, ...] = ()  # a schedd's newest history records, newest first
    collector: str | None = None  # that knows the schedd, and where it said the schedd is
    address: str | None = None
    version: str | None = None
    is_running: bool = False  # a DAG that had not ended
    owner: int | None = None  # a DAG's
    leads: tuple[str, ...] = ()  # a DAG's own logs, and its sub-DAGs


class Issue(Entry, kw_only=True):
    kind: IssueKind
    path: str
    reason: str
    position: int | None = None
    stream: int | None = None


class Check(Entry, kw_only=True):
    """One look at a source that the settings or the command line name."""

    source: str
    is_configured: bool = False
    error: str | None = None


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
    batch: int = 0
    is_checkpoint: bool = False  # it stands for every earlier manifest

    def lists(self) -> list[list]:
        return [self.parts, self.streams, self.cursors, self.issues, self.checks, self.runs]

    def add(self, other: "Manifest") -> None:
        for own, more in zip(self.lists(), other.lists(), strict=True):
            own += more

    def after(self, batch: int) -> "Manifest":
        later = ([entry for entry in entries if entry.batch > batch] for entries in self.lists())
        parts, streams, cursors, issues, checks, runs = later
        return Manifest(parts, streams, cursors, issues, checks, runs, self.batch)

    @property
    def has_news(self) -> bool:
        return bool(self.parts or self.streams or self.cursors or self.issues)
