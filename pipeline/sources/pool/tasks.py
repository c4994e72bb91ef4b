"""Tasks that read a live pool."""

from dataclasses import dataclass
from functools import partial

import msgspec

from ...config import Pool
from ...errors import SourceError
from ...lake.manifest import Check, Cursor, Issue, Manifest, Stream
from ..chunks import Destination
from . import pages
from .answers import Answers
from .past import Past

SCHEDD = "schedd:"  # the prefix of a schedd's name as a source, used where a file source has its path
NO_EPOCHS = (
    "keeps no epoch history, so earlier attempts of its jobs are estimated unless their logs are read;"
    " set JOB_EPOCH_HISTORY on the schedd"
)
NO_HISTORY = (
    "gives no history over the network, so its finished jobs are missing unless its history file is a source;"
    " on the schedd, HISTORY must be set, and HISTORY_HELPER_MAX_CONCURRENCY above 0"
)


@dataclass(frozen=True)
class Question:
    to: Destination
    pool: Pool
    stream: Stream
    asks_a_daemon = True

    @property
    def name(self) -> str:
        return self.stream.path


@dataclass(frozen=True)
class ReadCollector(Question):
    """Reads the collector's slot ads or its accounting ads, as the stream's form says."""

    def __call__(self) -> Manifest:
        answers = Answers(self.to, self.pool, self.stream)
        answers.ask(self.stream.form, collector=self.pool.collector)
        return answers.close()


@dataclass(frozen=True)
class LocateSchedds(Question):
    """Gives a cursor for each schedd, with where to find it."""

    def __call__(self) -> Manifest:
        answers = Answers(self.to, self.pool, self.stream)
        schedds = answers.ask("locate", collector=self.pool.collector)["schedds"]
        result = answers.close()
        result.cursors = [
            Cursor(path=SCHEDD + name, kind="schedd", address=address, version=version, collector=self.name)
            for name, address, version in sorted(schedds)
            if self.pool.takes(name)
        ]
        return result


@dataclass(frozen=True)
class ReadQueue(Question):
    """Takes a snapshot of a schedd's queue. If any page of it fails, none is kept."""

    schedd: Cursor

    def __call__(self) -> Manifest:
        answers = Answers(self.to, self.pool, self.stream)
        ask = partial(answers.ask, address=self.schedd.address, version=self.schedd.version)
        first = ask("queue", most=pages.FIRST_ADS)
        if first["is_cut"]:
            count = ask("queue_count", constraint=pages.thinned())["count"] * pages.THINNING

            def page(constraint: str, most: int) -> bool:
                return not ask("queue", constraint=constraint, most=most)["is_cut"]

            list(pages.read(page, count, first["ad_bytes"]))
        return answers.close()


@dataclass(frozen=True)
class ReadPast(Question):
    """Reads a schedd's history, and then its epoch history.

    If the schedd stops answering, the result keeps what had arrived, and has a failed check.
    """

    schedd: Cursor
    epoch_stream: Stream

    def _read(self, past: Past, result: Manifest) -> None:
        for tries_left in reversed(range(self.pool.retries + 1)):
            try:
                return past.read()
            except SourceError as error:
                if not tries_left:
                    kept = "; what had arrived is kept, and the next run goes on from there" if past.backlog else ""
                    result.checks.append(Check(source=self.name, error=f"{error}{kept}"))

    def __call__(self) -> Manifest:
        schedd, result = self.schedd, Manifest()
        answers = partial(Answers, self.to, self.pool)
        jobs = Past(answers(self.stream), schedd, False, schedd.last_jobs, schedd.job_backlog)
        epochs = Past(answers(self.epoch_stream), schedd, True, schedd.last_epochs, schedd.epoch_backlog)
        for past in (jobs, epochs):
            if not result.checks:
                self._read(past, result)
            result.add(past.answers.close())
            result.issues += [Issue(code="history_gap", path=self.name, reason=reason) for reason in past.gaps]
        if not jobs.is_kept:
            result.issues.append(Issue(code="no_remote_history", path=self.name, reason=NO_HISTORY))
        if not epochs.is_kept and not epochs.is_turned_off:
            result.issues.append(Issue(code="no_epoch_history", path=self.name, reason=NO_EPOCHS))
        result.cursors = [
            msgspec.structs.replace(
                schedd,
                last_jobs=jobs.known,
                job_backlog=jobs.backlog,
                last_epochs=epochs.known,
                epoch_backlog=epochs.backlog,
                records=schedd.records + result.streams[0].records,
            )
        ]
        result.streams = [stream for stream in result.streams if stream.records]
        return result
