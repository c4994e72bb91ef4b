"""What a manifest and the index hold. A change that stored lakes do not fit needs a step in `migrations`."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

FORMAT = 3

Table = Literal["ads", "events", "dags", "retired"]
TABLES: tuple[Table, ...] = ("ads", "events", "dags", "retired")  # the last holds entries, not records: see retired.py

DAEMONS_AND_LAKES = ("schedd", "lake")  # the kinds of cursor that are not of a file

# Problems that last until a later harvest no longer finds them: the code of each, and its kind.
LASTING = {
    "source_failed": "source",
    "folder_unreadable": "source",
    "file_unreadable": "record",
    "record_unfinished": "record",
    "line_unfinished": "record",
    "file_unrelated": "record",
    "link_not_followed": "record",
    "lake_not_read": "record",
    "no_epoch_history": "note",
    "no_remote_history": "note",
}
# Problems that never end, because records were lost: the code of each, and its kind.
LOSSES = {
    "record_unreadable": "record",
    "file_edited": "gap",
    "file_truncated": "gap",
    "history_gap": "gap",
    "lake_damaged": "gap",
}


class Entry(Struct, kw_only=True, omit_defaults=True):
    """An item in one of a manifest's lists."""

    batch: int = 0  # the batch that wrote it


class Part(Entry, kw_only=True):
    """A Parquet file of records."""

    table: Table
    file: str  # relative to the lake
    rows: int
    text_bytes: int
    size: int
    digest: str
    first_batch: int | None = None  # if it was made by merging files: the earliest batch among them


class Span(Struct, array_like=True):
    """A range of bytes that has been read from a file, and their digest."""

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
    # What it holds:
    # - from files: a key of parsers.formats.FORMATS, dagman (a DAG run) or job_outputs (what failed jobs wrote);
    # - from daemons: queue, history_reply, epoch_reply, machines, accounting, schedds, or sample (machines, with only
    #   the attributes that give their capacity);
    # - forgotten: what `forget` kept of the attempts in the events that it deleted;
    # - retirement: no records. It marks a schedd that the settings now exclude.
    form: str
    records: int = 0
    modified_at: float
    # What recognises it under another name: a digest of the file's first bytes, the id in a global EventLog's header,
    # the key of a DAG run's first execution, or the name of a sample's file in the inbox.
    head: str = ""
    # Of a DAG run, the last span is of its dagman.out, and those before it are of its large files as stored.
    spans: list[Span] = []
    is_global: bool = False  # it is a pool's global EventLog
    is_open_ended: bool = False  # its last ad was taken without its closing line, so may have been incomplete
    replaces: int | None = None  # an open-ended stream whose file has grown, and was read again into this one
    schedd: str | None = None
    timezone: str = "UTC"  # as decided when it was read
    configured_timezone: str | None = None  # what the settings said then
    year: int | None = None  # of its first time stamp, if its stamps have no year
    year_set_by: str | None = None  # source:PATH, settings:FILE or dagman.out
    link_target: str | None = None  # if `path` was a symbolic link
    moved_to: tuple[str, ...] = ()  # each later path of a DAG run
    continues: int | None = None  # an earlier reading of this DAG run, which holds the beginning of its dagman.out
    # For a stream that was taken from another machine's lake: that machine, and what identifies the stream there.
    # A file's `path` and `moved_to` then begin with "MACHINE:". The paths inside its records do not.
    machine: str | None = None
    origin: str = ""

    @property
    def current_path(self) -> str:
        return self.moved_to[-1] if self.moved_to else self.path

    @property
    def identity(self) -> str:
        """What a retired stream is found by. The readings of one DAG run share it."""
        return self.origin.partition("#")[0] or self.head

    @property
    def length(self) -> int:
        return self.spans[-1].end if self.spans else 0


class Backlog(Struct):
    """A schedd's history records that were too many for one answer, and are being read in pages."""

    newest: tuple[str, ...]  # the keys of the two newest; see sources/pool/daemon.py
    count: int  # roughly
    ad_bytes: int  # the mean size of one
    next_page: int = 0  # see sources/pool/pages.py
    has_gap: bool = False  # some were lost before they were read, and an issue already says so


class Cursor(Entry, kw_only=True):
    """How far a file or daemon has been read."""

    path: str
    kind: str
    stream: int | None = None
    records: int = 0
    signature: tuple[int, ...] = ()  # inode, size, mtime and ctime; while they stay, the file is not opened
    last_jobs: tuple[str, ...] = ()  # the keys of the newest records read from a schedd's history, newest first
    last_epochs: tuple[str, ...] = ()  # the same for its epoch history
    job_backlog: Backlog | None = None
    epoch_backlog: Backlog | None = None
    collector: str | None = None  # the one that listed the schedd, and gave the address and version below
    address: str | None = None
    version: str | None = None
    is_running: bool = False  # a DAG that had not ended
    owner: int | None = None  # the user id to which a DAG's files must belong
    leads: tuple[str, ...] = ()  # files to read along with a DAG: its logs, and the dagman.out of each sub-DAG
    unread: dict[str, tuple[int, ...]] = {}  # files of a DAG that could not be read, each with its signature then
    error: str | None = None  # why the file, as it is, cannot be read to its end
    # Of another lake: the name that its paths get here, what identifies it, and its latest runs that have been taken.
    machine: str | None = None
    first_run: int | None = None
    taken_runs: tuple[int, ...] = ()


class Issue(Entry, kw_only=True):
    code: str = ""  # a key of LASTING or LOSSES
    path: str
    reason: str
    kind: str = ""  # follows from the code
    position: int | None = None
    stream: int | None = None
    is_early: bool = False  # it came with an instalment, so is not loaded; the harvest's last batch repeats it
    account: str | int | None = None  # if a job or DAG named the file: the user who must own it, by name or id
    machine: str | None = None  # if another machine's lake reported it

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

    @property
    def key(self) -> tuple[str, str, int | None]:
        return self.code, self.path, self.position


class Check(Entry, kw_only=True):
    """One attempt to read a source that the settings or the command line name."""

    source: str
    is_configured: bool = False
    error: str | None = None
    is_partial: bool = False  # the error is of one file, and the rest was read
    as_of: float | None = None  # for another lake and its sources: when that machine last read them


class Run(Entry, kw_only=True):
    command: str
    started_at: float
    ended_at: float
    files: int = 0
    ads: int = 0
    events: int = 0
    dags: int = 0
    machine: str | None = None  # on which it ran
    is_harvest_only: bool = False  # it was told not to load
    has_own_attributes: bool = False  # its settings said which attributes hold a job's group, project and so on
    issues: int = 0  # that it recorded
    failures: int = 0  # those of them that are of a source

    def count(self, issues: list[Issue]) -> None:
        self.issues, self.failures = len(issues), sum(issue.kind == "source" for issue in issues)


class Manifest(Struct, omit_defaults=True):
    """What one batch adds to the lake. Also used for a task's result, and for the sum of all batches (the "state")."""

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
    revised_at: int = 0  # the last batch that changed stored records, zones or years, which forces a rebuild
    set_aside_at: int = 0  # the last checkpoint that gave up damaged records
    retired: list[Part] = []  # the files that hold entries which have left these lists
    last_stream: int = 0  # the highest id of any stream, retired or not
    clocks: str = ""  # a digest of the settings by which the zones and years of all streams were last set

    @classmethod
    def sum(cls, manifests: Iterable["Manifest"], batch: int) -> "Manifest":
        """Add manifests together, keeping only the latest version of each stream and cursor."""
        state = cls(batch=batch)
        for manifest in manifests:
            state.add(manifest)
            state.revised_at = max(state.revised_at, manifest.revised_at)
            state.set_aside_at = max(state.set_aside_at, manifest.set_aside_at)
            state.retired += manifest.retired
            state.last_stream = max(state.last_stream, manifest.last_stream, *(own.id for own in manifest.streams))
            state.clocks = manifest.clocks or state.clocks
        state.streams = list({stream.id: stream for stream in state.streams}.values())
        state.cursors = list({cursor.path: cursor for cursor in state.cursors}.values())
        return state

    @property
    def files(self) -> list[Part]:
        return self.parts + self.retired

    def lists(self) -> list[list]:
        return [self.parts, self.streams, self.cursors, self.issues, self.checks, self.runs, self.resolutions]

    def add(self, other: "Manifest") -> None:
        for own, more in zip(self.lists(), other.lists(), strict=True):
            own += more

    def after(self, batch: int) -> "Manifest":
        """The entries that were committed later than `batch`."""
        later = ([entry for entry in entries if entry.batch > batch] for entries in self.lists())
        parts, streams, cursors, issues, checks, runs, resolutions = later
        return Manifest(parts, streams, cursors, issues, checks, runs, resolutions, self.batch)

    def instalments(self) -> "Manifest":
        """What was committed since the last finished run: the part of a backlog that a killed run had read."""
        later = self.after(max((run.batch for run in self.runs), default=0))
        later.streams = [stream for stream in later.streams if stream.form != "forgotten"]  # no run wrote those
        return later if later.parts and later.streams else Manifest()

    def open_issues(self) -> list[Issue]:
        """The latest report of each lasting problem that has not ended."""
        ended = {own.key: own.batch for own in self.resolutions}
        latest = {issue.key: issue for issue in self.issues if issue.code in LASTING and not issue.is_early}
        return [issue for key, issue in latest.items() if issue.batch > ended.get(key, 0)]

    @property
    def has_news(self) -> bool:
        return bool(self.parts or self.streams or self.cursors or self.issues or self.resolutions)


class Index(Struct):
    manifests: dict[int, str]  # the digest of each, from the last checkpoint on
    files: list[str]  # the lake's other files that a restore must bring back
    writer: str  # the id of the latest run to write; the names of its Parquet files begin with it
