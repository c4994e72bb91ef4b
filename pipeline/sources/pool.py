"""Tasks that read a live pool."""

import tempfile
import time
from dataclasses import dataclass
from typing import Any

import msgspec

from ..config import Pool
from ..lake.manifest import Cursor, Issue, Manifest, Stream
from .chunks import Destination, Sink, read_chunks
from .questions import ask


def schedd_label(name: str) -> str:
    return f"schedd:{name}"


def collector_label(pool: Pool) -> str:
    return f"collector:{pool.collector or 'default'}"


@dataclass(frozen=True)
class Question:
    to: Destination
    pool: Pool
    stream: Stream

    @property
    def name(self) -> str:
        return self.stream.path

    def _harvest(self, question: str, **details: Any) -> tuple[Manifest, dict[str, Any]]:
        sink = Sink(self.to, "long", is_history=question == "history")
        asked_at = time.time()
        # The raw answer holds secrets, so its file has no name.
        with tempfile.TemporaryFile(dir=self.to.root) as ads:
            answer = ask(self.name, self.pool.deadline_seconds, ads, question, **details)
            ads.seek(0)
            for chunk in read_chunks(ads, "long", 0, None):
                sink.add(self.stream.id, self.name, chunk)
        parts = sink.close()
        stream = msgspec.structs.replace(self.stream, records=sink.records[self.stream.id], modified_at=asked_at)
        return Manifest(parts, [stream], issues=sink.issues), answer


@dataclass(frozen=True)
class ReadMachines(Question):
    def __call__(self) -> Manifest:
        return self._harvest("machines", collector=self.pool.collector)[0]


@dataclass(frozen=True)
class LocateSchedds(Question):
    """Gives a cursor for each schedd, with where to find it."""

    def __call__(self) -> Manifest:
        result, answer = self._harvest("locate", collector=self.pool.collector)
        result.cursors = [
            Cursor(path=schedd_label(name), kind="schedd", address=address, version=version, collector=self.name)
            for name, address, version in sorted(answer["schedds"])
            if name not in self.pool.exclude
        ]
        return result


@dataclass(frozen=True)
class ReadQueue(Question):
    schedd: Cursor

    def __call__(self) -> Manifest:
        return self._harvest("queue", address=self.schedd.address, version=self.schedd.version)[0]


@dataclass(frozen=True)
class ReadHistory(Question):
    schedd: Cursor

    def __call__(self) -> Manifest:
        schedd = self.schedd
        result, answer = self._harvest(
            "history", address=schedd.address, version=schedd.version, last_jobs=schedd.last_jobs
        )
        records = result.streams[0].records
        reason = None
        if answer["is_capped"]:
            reason = (
                f"history was cut at {records} records by HISTORY_HELPER_MAX_HISTORY, so older jobs may be missing;"
                " raise it on the schedd, and ingest the history files"
            )
        elif schedd.last_jobs and not answer["is_joined"] and records:
            reason = (
                f"history no longer reaches back to {schedd.last_jobs[0]}, so jobs that left the queue after it may"
                " be missing; raise MAX_HISTORY_LOG or MAX_HISTORY_ROTATIONS, or harvest more often"
            )
        if reason:
            result.issues.append(Issue(kind="gap", path=self.name, reason=reason))
        if not records:
            result.streams = []
        total = schedd.records + records
        result.cursors = [msgspec.structs.replace(schedd, last_jobs=tuple(answer["last_jobs"]), records=total)]
        return result
