"""Store the end of the stdout and stderr of the plain jobs that tonight's user logs show to have failed."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...lake import staging
from ...lake.manifest import Manifest, Stream
from ...parsers.dags.files import GUESSED, SHARED, File
from ...parsers.masks import Masks
from ..chunks import Destination
from ..dags.outputs import HELD_AT_EXIT
from ..harvest import Harvest
from . import job_outputs
from .output_names import Named, Search

_SUBMITTED, _TERMINATED, _HELD = 0, 5, 12
_COLUMNS = ["stream", "position", "cluster_id", "proc_id", "event_number", "exit_code", "node", "message"]
_COPY_SECONDS = 60  # by which a file may be newer than its log, merely because it was copied after it


class Job(NamedTuple):
    key: str  # "STREAM:POSITION" of the event at which it failed
    log: str
    cluster: int
    proc: int
    is_alone: bool  # the log shows no other job of its cluster
    is_latest: bool  # and no other cluster that was submitted or ended after it


def _events(harvest: Harvest, logs: dict[int, str]) -> Iterator[pa.Table]:
    """The submissions, ends and holds in these logs, as the tasks that read them left them parsed."""
    is_wanted = pc.field("stream").isin(list(logs)) & pc.field("event_number").isin([_SUBMITTED, _TERMINATED, _HELD])
    for part in harvest.batch.parts:
        for tables in staging.read(harvest.lake.root, part.file) if part.table == "events" else ():
            if "events" in tables:
                yield tables["events"].select(_COLUMNS).filter(is_wanted)


def _summed(events: pa.Table, keys: list[str], among: pa.Table) -> dict[tuple[int, ...], dict[str, Any]]:
    sums = events.group_by(keys).aggregate([("position", "max"), ("node", "count"), ("proc_id", "max")])
    rows = sums.join(among.select(keys), keys, join_type="left semi").to_pylist()
    return {tuple(row[key] for key in keys): row for row in rows}


def _failed_jobs(events: pa.Table, logs: dict[int, str]) -> Iterator[tuple[tuple[int, int], Job]]:
    """Each with its log's stream and its cluster, latest first."""
    has_failed = (pc.field("event_number") == _TERMINATED) & pc.coalesce(pc.field("exit_code") != 0, True)
    is_held = (pc.field("event_number") == _HELD) & pc.match_substring_regex(pc.field("message"), HELD_AT_EXIT.pattern)
    failures = events.filter(has_failed | is_held).sort_by([("position", "descending"), ("stream", "descending")])
    keys = ["stream", "cluster_id", "proc_id"]
    of_jobs, of_clusters, of_logs = (_summed(events, keys[:length], failures) for length in (3, 2, 1))
    for stream, cluster, proc, position in zip(*failures.select([*keys, "position"]).to_pydict().values(), strict=True):
        own, of_cluster = of_jobs[stream, cluster, proc], of_clusters[stream, cluster]
        # The output of a DAG's node is read with its DAG.
        if own["position_max"] == position and not own["node_count"]:
            is_latest = of_cluster["position_max"] == of_logs[stream,]["position_max"]
            job = Job(f"{stream}:{position}", logs[stream], cluster, proc, not of_cluster["proc_id_max"], is_latest)
            yield (stream, cluster), job


def _read(job: Job, role: str, named: Named, log: os.stat_result, masks: Masks) -> File:
    # HTCondor brings the file back before it logs the job's end, so one that is newer than the log is another job's.
    written_by = inf if named.is_of_cluster else log.st_mtime + _COPY_SECONDS if job.is_latest else -inf
    file = job_outputs.read_tail(job.key, role, named.path, log.st_uid, (-inf, written_by), masks)
    is_shared = not named.is_of_proc and (named.has_siblings or not job.is_alone)
    return file._replace(name=GUESSED if named.is_guessed else SHARED if is_shared else "")


@dataclass(frozen=True)
class ReadOutputs:
    """A task that stores the output of some jobs, as one stream."""

    to: Destination
    jobs: list[Job]
    stream: Stream
    asks_a_daemon = False

    @property
    def name(self) -> str:
        return f"output of {len(self.jobs)} logged jobs"

    def __call__(self) -> Manifest:
        search, files, by_log = Search(self.to.masks), list[File](), defaultdict(list)
        for job in self.jobs:
            by_log[job.log].append(job)
        for path, jobs in by_log.items():
            try:
                log = os.stat(path)
            except OSError:
                continue
            for job in jobs:
                found = search.outputs(path, log.st_uid, job.cluster, job.proc)
                files += (_read(job, role, named, log, self.to.masks) for role, named in found.items())
        return job_outputs.store(files, self.to, self.stream) if files else Manifest()


def read(harvest: Harvest) -> None:
    logs = {
        stream.id: stream.path
        for stream in harvest.batch.streams
        if stream.form == "events" and not stream.is_global and not stream.path.endswith((".nodes.log", ".dagman.log"))
    }
    tables = list(_events(harvest, logs)) if logs else []
    if tables and (jobs := job_outputs.evenly_among_clusters(_failed_jobs(pa.concat_tables(tables), logs))):
        [result] = harvest.run(
            [ReadOutputs(harvest.to, jobs, harvest.new_stream("job output", "job_outputs", time.time()))]
        )
        harvest.batch.add(result or Manifest())
