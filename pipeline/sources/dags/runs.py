"""Read DAG run directories. A user's DAG can name any path, so only files that the same user owns are read."""

import glob
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
import pyarrow as pa
import xxhash

from ...lake.manifest import Cursor, Issue, Manifest, Span, Stream
from ...lake.parts import SCHEMAS, PartWriter
from ...parsers import limits, rotations, secrets
from ...parsers.dags import dagman_out, evidence, language, pieces, rerun
from ...parsers.dags.files import File, Layout, first_path, layout, structure
from ...parsers.masks import Masks
from ...parsers.text import decode
from ..chunks import Destination
from ..files import access, discover
from . import elsewhere
from .outputs import Fetched, Outputs

_RUNS_PER_TASK = 50
_LONGEST_PAUSE_SECONDS = 8 * 86400
_OUT_SUFFIX = re.compile(rf"(?:\.rescue)*\.dagman\.out(?:{rotations.PACKED_SUFFIX})?$")
_OUT_ENDINGS = [f".dagman.out{packed}" for packed in ("", *rotations.PACKED_ENDINGS)]
# By a file's role, the most bytes that are read: of the whole file, or from its end.
_WHOLE = {
    "dagman_out": limits.DAG_FILE_BYTES,
    "dag": limits.DAG_FILE_BYTES,
    "submit": limits.SUBMIT_FILE_BYTES,
    "items": 16 * limits.SUBMIT_FILE_BYTES,
}
_TAILS = {"tail": limits.OUTPUT_TAIL_BYTES, "notes": limits.KICKSTART_BYTES}


@dataclass(frozen=True)
class Run:
    dag_path: str
    outs: list[str]  # its dagman.out files, oldest first; empty if the DAG was found only through a log
    owner: int
    signature: tuple[int, ...]
    modified_at: float

    @property
    def cursor_path(self) -> str:
        return access.printable(self.outs[0] if self.outs else self.dag_path)


def _run(dag_path: str, witness: str, owner: int | None) -> Run | None:
    """The run of a DAG file. `witness` is the dagman.out or the log through which it was found."""
    outs, stem = [], dag_path
    while out := next(filter(os.path.isfile, (stem + ending for ending in _OUT_ENDINGS)), None):
        outs.append(out)
        stem += ".rescue"
    if not outs and (_OUT_SUFFIX.search(witness) or witness == dag_path):
        outs = [witness]
    try:
        infos = [os.stat(path) for path in outs or [witness]]
        infos += [os.stat(dag_path)] if os.path.exists(dag_path) or not outs else []
    except OSError:
        return None
    signatures = tuple(number for info in infos for number in discover.signature(info))
    newest = max(info.st_mtime for info in infos[: len(outs) or 1])
    return Run(dag_path, outs, infos[0].st_uid if owner is None else owner, signatures, newest)


def signatures_of(paths: Iterable[str]) -> dict[str, tuple[int, ...]]:
    """Each file's signature, which also changes with its owner or mode. It is empty for one that is out of reach."""
    signatures = dict.fromkeys(paths, tuple[int, ...]())
    for path in signatures:
        with suppress(OSError):
            signatures[path] = discover.signature(os.stat(path))
    return signatures


def dag_path_of(dagman_out_path: str) -> str:
    return _OUT_SUFFIX.sub("", dagman_out_path)


def of_dagman_out(path: str, owner: int | None) -> Run | None:
    if _OUT_SUFFIX.search(target := os.path.realpath(path)):
        path = target  # the run is where DAGMan wrote, not where a link to that file is
    beside = dag_path_of(path)
    return _run(beside if os.path.exists(beside) else elsewhere.dag_file(path, beside) or beside, path, owner)


def of_log(path: str) -> Run | None:
    """The run of the DAG file beside a log, if there is one. Its submit files lead to the jobs' kickstart records."""
    name = rotations.without_packing(path)
    dag_path = name.removesuffix(".nodes.log") if name.endswith(".nodes.log") else os.path.splitext(name)[0] + ".dag"
    if dag_path == path or not (os.path.exists(dag_path) or os.path.exists(dag_path + ".dagman.out")):
        return None
    owner = os.stat(path).st_uid
    out = None if os.path.exists(dag_path + ".dagman.out") else elsewhere.dagman_out(dag_path, owner)
    return _run(dag_path, out or path, owner)


@dataclass(frozen=True)
class Order:
    """A run to read, and the stream that will hold the reading."""

    run: Run
    stream: Stream
    earlier: Stream | None = None  # its last reading


@dataclass
class Reader:
    """Reads the files that a run names, if they are its owner's, and masks their secrets."""

    run: Run
    masks: Masks
    where: Layout
    files: dict[tuple[str, str], File] = field(default_factory=dict)  # by role and name
    issues: dict[str, Issue] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)  # the bytes of the first dagman.out, by which a move is noticed

    def report(self, path: str, reason: str) -> None:
        self.issues[path] = Issue(code="file_unreadable", path=access.printable(path), reason=reason)

    def _bytes(self, path: str, role: str) -> bytes | None:
        if role in _WHOLE:
            return access.read_whole(path, self.run.owner, _WHOLE[role])
        if role in _TAILS:
            return access.read_tail(path, self.run.owner, _TAILS[role])
        with access.open_regular(path, self.run.owner) as opened:
            start = opened.file.read(4096)
            is_kickstart = evidence.is_kickstart(decode(start))
            return start + opened.file.read(limits.KICKSTART_BYTES) if is_kickstart else None

    def _text(self, path: str, role: str) -> str | None:
        if (data := self._bytes(path, role)) is None:
            return None
        if role == "dagman_out" and not self.spans:
            self.spans = [Span(0, len(data), xxhash.xxh3_64_hexdigest(data))]
        return evidence.without_environment(decode(data)) if role == "kickstart" else decode(data)

    def fetch(self, names: list[str], role: str) -> Fetched | None:
        for name in names:
            for path in filter(os.path.exists, self.where.places(name)):
                try:
                    text = self._text(path, role)
                except access.READ_ERRORS as error:
                    self.report(path, f"not read: {access.explain(error)}")
                    continue
                if text is None:
                    return None
                found = Fetched(access.printable(path), secrets.mask_file(text, self.masks))
                if role in ("dagman_out", "dag", "submit"):
                    self.files[role, name] = File(role, access.printable(name), found.path, found.text)
                return found
        return None

    def absence(self, names: list[str]) -> Fetched:
        paths = [path for name in names for path in self.where.places(name)]
        present = next((path for path in paths if not access.is_missing(path)), None)
        return Fetched(access.printable(present or paths[0]), "unreadable" if present else "missing")

    def match(self, directory: str, pattern: str, kind: str) -> list[str]:
        """The names that `queue matching` finds; none if any is another user's, since names can be secret."""
        if len(re.findall(r"[*?[][^/]*/", pattern)) > 2:  # such a search could walk the whole machine
            return []
        folder = self.where.places(directory)[0]
        is_wanted = {"files": os.path.isfile, "dirs": os.path.isdir}.get(kind, os.path.exists)
        try:
            paths = {name: os.path.join(folder, name) for name in glob.iglob(pattern, root_dir=folder)}
            names = sorted(name for name, path in paths.items() if is_wanted(path))
            is_own = all(os.lstat(paths[name]).st_uid == self.run.owner for name in names)
        except (OSError, ValueError):
            return []
        return [access.printable(name).rstrip("/") for name in names] if is_own else []

    def dag_text(self, name: str) -> str | None:
        if ("dag", name) not in self.files and name not in self.run.outs:
            self.fetch([name], "dag")
        return self.files["dag", name].text if ("dag", name) in self.files else None


def _real(path: str) -> str:
    return access.printable(access.without_linked_folders(path))


def _can_continue(earlier: Stream, stream: Stream) -> bool:
    """A reading that was forgotten has no records. One from long ago may have been, in a lake that copies this one."""
    is_same_run = stream.head and (earlier.head, earlier.current_path) == (stream.head, stream.path)
    return bool(is_same_run and earlier.records and stream.modified_at - earlier.modified_at < _LONGEST_PAUSE_SECONDS)


def _in_pieces(files: list[File], stream: Stream, earlier: Stream | None) -> tuple[list[File], Stream]:
    """Leave out the text that the last reading has stored. Gives the rows to store, and the stream that holds them.

    The last of a stream's spans is of its dagman.out as it lay on disk. Those before are of its large files, as stored.
    """
    stored = (
        {(span.end, span.digest) for span in earlier.spans[:-1]} if earlier and _can_continue(earlier, stream) else ()
    )
    rows, marks = pieces.cut(files, stored)
    return rows, msgspec.structs.replace(
        stream,
        records=len(rows),
        spans=[Span(0, *mark) for mark in marks if stream.spans] + stream.spans,
        continues=earlier.id if earlier and any(row.role in pieces.CONTINUED for row in rows) else None,
    )


def _read(order: Order, masks: Masks, result: Manifest) -> tuple[list[File], int]:
    """The rows to store, and the length of the text that they stand for.

    The run's stream, cursor and issues are added to `result`.
    """
    run = order.run
    reader = Reader(run, masks, layout(run.dag_path, None))
    outs = [reader.fetch([path], "dagman_out") for path in run.outs]
    executions = dagman_out.parse("\n".join(out.text for out in outs if out))
    latest = executions[-1] if executions else None
    for out in outs if not executions else ():
        if out and out.text.strip():
            reader.report(out.path, "not read: no line of it is one that a known version of DAGMan writes")
    found_home = elsewhere.home(run.dag_path, latest, reader.dag_text)
    reader.files = {key: file for key, file in reader.files.items() if file.role != "dag"}
    where = reader.where = layout(run.dag_path, latest, found_home)
    try:
        dag = structure(where, latest, reader.dag_text)
    except limits.LimitError as error:
        reader.report(run.dag_path, f"the DAG's structure was not read: {error}")
        dag = language.Dag()
    outputs = Outputs(reader, latest)
    found = outputs.collect(dag, executions) + ([File("home", found_home, "", "")] if found_home else [])
    own_submit_file = reader.fetch([where.files[0] + ".condor.sub"], "items")
    if options := own_submit_file and rerun.options_in_submit_file(own_submit_file.text):
        found.append(File("options", "", "", "\n".join(options)))

    own_logs = [run.dag_path + suffix for suffix in (".nodes.log", ".dagman.log")]
    if latest and latest.node_log and os.path.normpath(latest.node_log) != f"{first_path(latest)}.nodes.log":
        # A setting has put the node log elsewhere.
        own_logs += [path for path in where.places(latest.node_log) if os.path.exists(path)][:1]
    logs = {*own_logs, os.path.splitext(run.dag_path)[0] + ".log", *(where.places(n)[0] for n in outputs.log_names)}
    found += [File("log", "", path, "") for path in sorted(set(map(_real, logs)))]
    subdags = {path: _real(path) for path in (where.places(n.subdag)[0] for n in dag.nodes.values() if n.subdag)}
    found += [File("link", access.printable(path), real, "") for path, real in subdags.items() if real != path]
    files = [*reader.files.values(), *found]

    head = executions[0].key if executions else ""
    rows, stream = _in_pieces(
        files, msgspec.structs.replace(order.stream, head=head, spans=reader.spans), order.earlier
    )
    result.streams.append(stream)
    result.cursors.append(
        Cursor(
            path=run.cursor_path,
            kind="dag",
            stream=order.stream.id,
            records=len(executions),
            signature=run.signature,
            is_running=bool(latest and latest.exit_status is None),
            owner=run.owner,
            unread=signatures_of(map(access.printable, reader.issues)),
            leads=(*map(access.printable, own_logs), *(f"{path}.dagman.out" for path in subdags.values())),
        )
    )
    result.issues += reader.issues.values()
    return rows, sum(len(file.text) for file in files)


def as_table(files: list[File], stream: int) -> pa.Table:
    columns = dict(zip(File._fields, zip(*files, strict=True), strict=True))
    rows = {"stream": [stream] * len(files), "position": range(len(files)), **columns}
    return pa.table({name: list(rows[name]) for name in SCHEMAS["dags"].names}, SCHEMAS["dags"])


@dataclass(frozen=True)
class ReadDags:
    """A task that reads some DAG runs. Whenever a run has changed, it is read again, into a new stream."""

    to: Destination
    orders: list[Order]
    asks_a_daemon = False

    @property
    def name(self) -> str:
        more = f" and {len(self.orders) - 1} more" if len(self.orders) > 1 else ""
        return os.path.basename(self.orders[0].stream.path) + more

    def __call__(self) -> Manifest:
        result, writer, waiting = Manifest(), PartWriter(self.to.root, "dags", self.to.writer), []
        waiting_length = whole_length = 0
        for order in self.orders:
            rows, length = _read(order, self.to.masks, result)
            waiting.append(as_table(rows, order.stream.id))
            waiting_length, whole_length = waiting_length + length, whole_length + length
            # A load parses one row group at a time, so a run must not be split between two.
            if waiting_length > 8 * limits.MIB or order is self.orders[-1]:
                writer.write(pa.concat_tables(waiting))
                waiting, waiting_length = [], 0
        result.parts = writer.close()
        for part in result.parts:  # a load divides its work by this, and it parses the earlier pieces too
            part.text_bytes = max(part.text_bytes, whole_length)
        return result


def divide(orders: list[Order], to: Destination) -> list[ReadDags]:
    return [ReadDags(to, orders[at : at + _RUNS_PER_TASK]) for at in range(0, len(orders), _RUNS_PER_TASK)]
