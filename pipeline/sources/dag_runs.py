"""Read DAG run directories. Every file is named by a user's file, so each must be that user's own."""

import os
import re
from dataclasses import dataclass, field

import msgspec
import pyarrow as pa

from ..lake.manifest import Cursor, Issue, Manifest, Stream
from ..lake.parts import SCHEMAS, PartWriter
from ..parsers import dag_bundle, dag_language, dagman_out, evidence, limits, secrets
from ..parsers.dag_bundle import File, Layout
from ..parsers.text import decode
from . import access, discover
from .chunks import Destination
from .dag_outputs import Outputs

RUNS_PER_TASK = 50
_OUT_SUFFIX = re.compile(r"(?:\.rescue)*\.dagman\.out(?:\.gz)?$")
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
    outs: list[str]  # its dagman.out files, oldest first; none where only a log led here
    owner: int
    signature: tuple[int, ...]
    modified_at: float

    @property
    def cursor_path(self) -> str:
        return access.printable(self.outs[0] if self.outs else self.dag_path)


def _run(dag_path: str, witness: str, owner: int | None) -> Run | None:
    """`witness` is the dagman.out, or the log, that shows the DAG has run."""
    outs, stem = [], dag_path
    while candidates := [path for path in (f"{stem}.dagman.out", f"{stem}.dagman.out.gz") if os.path.isfile(path)]:
        outs.append(candidates[0])
        stem += ".rescue"
    outs = outs or [witness] * bool(_OUT_SUFFIX.search(witness) or witness == dag_path)
    try:
        infos = [os.stat(path) for path in outs or [witness]]
        infos += [os.stat(dag_path)] if os.path.exists(dag_path) or not outs else []
    except OSError:
        return None
    marks = tuple(mark for info in infos for mark in discover.signature(info))
    newest = max(info.st_mtime for info in infos[: len(outs) or 1])
    return Run(dag_path, outs, infos[0].st_uid if owner is None else owner, marks, newest)


def of_dagman_out(path: str, owner: int | None) -> Run | None:
    return _run(_OUT_SUFFIX.sub("", path), path, owner)


def of_log(path: str) -> Run | None:
    """The DAG beside a log, which leads to the jobs' kickstart records."""
    name = path.removesuffix(".gz")
    dag_path = name.removesuffix(".nodes.log") if name.endswith(".nodes.log") else os.path.splitext(name)[0] + ".dag"
    if dag_path == path or not (os.path.exists(dag_path) or os.path.exists(dag_path + ".dagman.out")):
        return None
    return _run(dag_path, path, os.stat(path).st_uid)


@dataclass
class _Reader:
    run: Run
    drop: tuple[str, ...]
    where: Layout
    files: dict[tuple[str, str], File] = field(default_factory=dict)
    issues: dict[str, Issue] = field(default_factory=dict)

    def report(self, path: str, reason: str) -> None:
        self.issues[path] = Issue(kind="record", path=access.printable(path), reason=reason)

    def _text(self, path: str, role: str) -> str | None:
        if role in _WHOLE:
            return decode(access.read_whole(path, self.run.owner, _WHOLE[role]))
        if role in _TAILS:
            return decode(access.read_tail(path, self.run.owner, _TAILS[role]))
        with access.open_regular(path, self.run.owner) as (file, _):
            start = file.read(4096)
            if not evidence.is_kickstart(decode(start)):
                return None
            return evidence.without_environment(decode(start + file.read(limits.KICKSTART_BYTES)))

    def fetch(self, names: list[str], role: str) -> tuple[str, str] | None:
        for name in names:
            for path in filter(os.path.exists, self.where.places(name)):
                try:
                    text = self._text(path, role)
                except access.READ_ERRORS as error:
                    self.report(path, f"not read: {access.explain(error)}")
                    continue
                if text is None:
                    return None
                found = access.printable(path), secrets.mask_file(text, self.drop)
                if role in ("dagman_out", "dag", "submit"):
                    self.files[role, name] = File(role, access.printable(name), *found)
                return found
        return None

    def dag_text(self, name: str) -> str | None:
        if ("dag", name) not in self.files and name not in self.run.outs:
            self.fetch([name], "dag")
        return self.files["dag", name].text if ("dag", name) in self.files else None


def _read(run: Run, drop: tuple[str, ...]) -> tuple[list[File], list[Issue], Cursor]:
    reader = _Reader(run, drop, dag_bundle.layout(run.dag_path, None))
    outs = [reader.fetch([path], "dagman_out") for path in run.outs]
    executions = dagman_out.parse("\n".join(out[1] for out in outs if out))
    latest = executions[-1] if executions else None
    where = reader.where = dag_bundle.layout(run.dag_path, latest)
    try:
        dag = dag_bundle.structure(where, latest, reader.dag_text)
    except limits.LimitError as error:
        reader.report(run.dag_path, f"the DAG's structure was not read: {error}")
        dag = dag_language.Dag()
    outputs = Outputs(reader.fetch, latest.vars_placing if latest else "append")
    found = outputs.collect(dag, executions)

    own_logs = [run.dag_path + suffix for suffix in (".nodes.log", ".dagman.log")]
    logs = {*own_logs, os.path.splitext(run.dag_path)[0] + ".log", *(where.places(n)[0] for n in outputs.log_names)}
    found += [File("log", "", access.printable(path), "") for path in sorted(logs)]
    subdags = [where.places(node.subdag)[0] + ".dagman.out" for node in dag.nodes.values() if node.subdag]
    cursor = Cursor(
        path=run.cursor_path,
        kind="dag",
        records=len(executions),
        signature=run.signature,
        is_running=bool(latest and latest.exit_status is None),
        owner=run.owner,
        leads=tuple(access.printable(path) for path in (*own_logs, *subdags)),
    )
    return [*reader.files.values(), *found], list(reader.issues.values()), cursor


@dataclass(frozen=True)
class ReadDags:
    """A task. Each run is stored whole, as a stream of its own, whenever it has changed."""

    to: Destination
    runs: list[tuple[Run, Stream]]

    @property
    def name(self) -> str:
        more = f" and {len(self.runs) - 1} more" if len(self.runs) > 1 else ""
        return os.path.basename(self.runs[0][1].path) + more

    def __call__(self) -> Manifest:
        result, writer, waiting = Manifest(), PartWriter(self.to.root, "dags"), []
        for run, stream in self.runs:
            files, issues, cursor = _read(run, self.to.drop)
            columns = dict(zip(File._fields, zip(*files, strict=True), strict=True))
            rows = {"stream": [stream.id] * len(files), "position": range(len(files)), **columns}
            waiting.append(pa.table({name: list(rows[name]) for name in SCHEMAS["dags"].names}, SCHEMAS["dags"]))
            # A run never lies across two row groups.
            if sum(table.nbytes for table in waiting) > 8 * limits.MIB or run is self.runs[-1][0]:
                writer.write(pa.concat_tables(waiting))
                waiting = []
            result.streams.append(msgspec.structs.replace(stream, records=len(files)))
            result.cursors.append(msgspec.structs.replace(cursor, stream=stream.id))
            result.issues += issues
        result.parts = writer.close()
        return result
