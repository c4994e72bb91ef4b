"""Store the end of the stdout and stderr of held, removed and failed jobs, from the files that their ads name."""

import os
import pwd
import time
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from ...lake.manifest import Manifest, Stream
from ...lake.parts import PartWriter
from ...parsers import limits, secrets
from ...parsers.ads.columns import Ads
from ...parsers.dags.files import NO, SHARED, File
from ...parsers.masks import Masks
from ...parsers.text import decode
from ..chunks import Destination
from ..dags.runs import as_table
from ..harvest import Harvest
from . import access

MOST_JOBS = 2_000  # in one harvest, shared evenly among clusters
_JOBS_PER_TASK = 250
_CLOCK_SECONDS = 10  # by which a file's time may differ from the schedd's
_REMOVED, _COMPLETED, _HELD = 3, 4, 5

AnyJob = TypeVar("AnyJob")


class Job(NamedTuple):
    global_job_id: str
    account: str
    folder: str
    started: float
    stopped: float
    stdout: str | None
    stderr: str | None
    shared: tuple[str, ...] = ()  # "stdout" and "stderr", if other jobs write to the same file

    @property
    def cluster(self) -> str:
        return self.global_job_id.rpartition("#")[0].rpartition(".")[0]


def evenly_among_clusters(latest_first: Iterable[tuple[Hashable, AnyJob]]) -> list[AnyJob]:
    """At most MOST_JOBS of these (cluster, job): the latest of each cluster, then the second latest, and so on."""
    ranks, ranked = Counter[Hashable](), list[tuple[int, int, AnyJob]]()
    for cluster, job in latest_first:
        ranks[cluster] += 1
        ranked.append((ranks[cluster], len(ranked), job))
    return [job for *_, job in sorted(ranked)[:MOST_JOBS]]


class Finder:
    """Picks the jobs whose output is wanted. Call `add` with each batch of tonight's ads, and then `jobs`."""

    def __init__(self) -> None:
        self._tables: list[pa.Table] = []

    def add(self, ads: Ads) -> None:
        status, started = ads.number("jobstatus"), ads.number("jobcurrentstartdate")
        has_failed = pc.fill_null(pc.not_equal(ads.number("exitcode"), 0), True)  # after a signal there is no code
        is_stopped = pc.is_in(status, pa.array([_REMOVED, _HELD], pa.float64()))
        columns = {
            "global_job_id": ads.text("globaljobid"),
            "account": pc.coalesce(ads.text("osuser"), ads.text("owner")),
            "folder": ads.text("iwd"),
            "started": started,
            "stopped": ads.number("enteredcurrentstatus"),
            "stdout": ads.text("out"),
            "stderr": ads.text("err"),
            "is_troubled": pc.or_(is_stopped, pc.and_(pc.equal(status, _COMPLETED), has_failed)),
        }
        # A DAGMan job's output is in its dagman.out, which is read with the DAG.
        is_dagman = pc.fill_null(pc.ends_with(ads.text("cmd"), "dagman"), False)
        self._tables.append(pa.table(columns).filter(pc.and_not(pc.greater(started, 0), is_dagman)))

    def jobs(self) -> list[Job]:
        if not self._tables:
            return []
        everything, is_here = pa.concat_tables(self._tables), cache(os.path.isdir)
        troubled = everything.filter(pc.field("is_troubled"))
        rows = zip(*(troubled[name].to_pylist() for name in Job._fields[:-1]), strict=True)
        by_id = {job.global_job_id: job for job in (Job(*row) for row in rows) if all(job[:5]) and is_here(job.folder)}
        latest_first = sorted(by_id.values(), key=lambda job: (-job.stopped, job.global_job_id))
        chosen = evenly_among_clusters((job.cluster, job) for job in latest_first)
        for role in ("stdout", "stderr") if chosen else ():
            chosen = _with_sharing(chosen, role, everything)
        return chosen


def _with_sharing(jobs: list[Job], role: str, everything: pa.Table) -> list[Job]:
    """Mark the jobs whose `role` file is shared: another job that names it was still going when this one started."""
    names = pa.array({getattr(job, role) for job in jobs} - {None, os.devnull}, pa.string())
    alike = everything.filter(pc.field(role).isin(names)).sort_by([("stopped", "descending")])
    latest: dict[tuple[str, str], dict[str, float]] = {}  # for each file, the two jobs that stopped last
    columns = (alike[name].to_pylist() for name in ("folder", role, "global_job_id", "stopped"))
    for folder, name, job_id, stopped in zip(*columns, strict=True):
        if len(writers := latest.setdefault((folder, name), {})) < 2:
            writers.setdefault(job_id, stopped or 0)

    def is_shared(job: Job) -> bool:
        writers = latest.get((job.folder, getattr(job, role)), {})
        return any(stopped >= job.started for job_id, stopped in writers.items() if job_id != job.global_job_id)

    return [job._replace(shared=(*job.shared, role)) if is_shared(job) else job for job in jobs]


def _absent(job: str, role: str, path: str, reason: str) -> File:
    return File(NO + role, "", "" if path == os.devnull else access.printable(path), reason, job)


def read_tail(job: str, role: str, path: str, owner: int, ran: tuple[float, float], masks: Masks) -> File:
    """The end of a job's stdout or stderr, or why it cannot be had. It must have been written within `ran`."""
    if path == os.devnull:
        return _absent(job, role, path, "unset")
    if access.is_missing(path):
        return _absent(job, role, path, "missing")
    try:
        data = access.read_tail(path, owner, limits.OUTPUT_TAIL_BYTES)
        modified = os.stat(path).st_mtime
    except access.READ_ERRORS:
        return _absent(job, role, path, "unreadable")
    if modified > ran[1]:
        return _absent(job, role, path, "overwritten")
    if data and modified < ran[0]:
        return _absent(job, role, path, "stale")
    return File(role, "", access.printable(path), secrets.mask_file(decode(data), masks), job)


def _read(job: Job, role: str, masks: Masks) -> File:
    if not (name := getattr(job, role)):
        return _absent(job.global_job_id, role, os.devnull, "unresolved")
    try:
        owner = pwd.getpwnam(job.account).pw_uid
    except KeyError:
        owner = -1  # who owns no file
    ran = job.started - _CLOCK_SECONDS, job.stopped + _CLOCK_SECONDS
    file = read_tail(job.global_job_id, role, os.path.normpath(os.path.join(job.folder, name)), owner, ran, masks)
    return file._replace(name=SHARED if role in job.shared else "")


def store(files: list[File], to: Destination, stream: Stream) -> Manifest:
    writer = PartWriter(to.root, "dags", to.writer)
    writer.write(as_table(files, stream.id))
    return Manifest(streams=[msgspec.structs.replace(stream, records=len(files))], parts=writer.close())


@dataclass(frozen=True)
class ReadOutputs:
    """A task that stores the output of some jobs, as one stream."""

    to: Destination
    jobs: list[Job]
    stream: Stream
    asks_a_daemon = False

    @property
    def name(self) -> str:
        return f"output of {len(self.jobs)} jobs"

    def __call__(self) -> Manifest:
        files = [_read(job, role, self.to.masks) for job in self.jobs for role in ("stdout", "stderr")]
        return store(files, self.to, self.stream)


def divide(jobs: list[Job], harvest: Harvest) -> list[ReadOutputs]:
    shares = (jobs[at : at + _JOBS_PER_TASK] for at in range(0, len(jobs), _JOBS_PER_TASK))
    return [
        ReadOutputs(harvest.to, own, harvest.new_stream("job output", "job_outputs", time.time())) for own in shares
    ]
