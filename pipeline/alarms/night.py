"""Judge the pool in one run, record what was found, and send the news."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from ..config import Settings
from ..lake.journal import Entry, Journal
from ..reports.morning import facts, verdict
from ..reports.morning.last_run import LastRun
from ..warehouse import build, journal_tables
from ..warehouse.connection import Connection
from . import memory, message

Result = TypeVar("Result")


@dataclass
class Night:
    data: Path
    settings: Settings
    entry: Entry | None = None
    judged_as: tuple[str, str | None] | None = None  # the run's status and error when the entry was written

    def __post_init__(self) -> None:
        self.journal = Journal(self.data / "lake")

    def _of_published(self, use: Callable[[Connection], Result], ended: LastRun) -> Result:
        return facts.of_folder(self.data, self.settings, use, ended)

    def _record(self, ended: LastRun, db: Connection) -> None:
        self.entry, self.judged_as = memory.record(db, self.journal, self.entry), (ended.status, ended.error)

    def judge(self, ended: LastRun, draft: Connection | None = None) -> None:
        """Record the alarms of the next warehouse, in it too; or else those of the published one."""
        if draft:
            facts.of_draft(draft, self.data, partial(self._record, ended), ended)
            journal_tables.load(draft, self.journal)
        elif self.judged_as != (ended.status, ended.error):
            self._of_published(lambda db: self._record(ended, facts.add_alarms(db)), ended)

    def notify(self, ended: LastRun) -> None:
        """Send the news. If a delivery has begun or ceased to fail, the warehouse is told so at once."""
        self.judge(ended)
        assert self.entry
        was_failing = {own.name for own in self.entry.deliveries if own.failed_since}
        # A run without a settings file, such as an `ingest` by hand, does not say that the addresses have been removed.
        if not self.settings.notify.urls and not (was_failing and self.settings.file):
            return
        from . import delivery  # not at the top: Apprise takes most of a second to load

        found = cache(lambda: self._of_published(partial(verdict.fetch, most=None), ended))
        delivery.deliver(self.journal, self.entry, self.settings.notify, lambda news: message.compose(found(), news))
        is_failing = {own.name for own in self.entry.deliveries if own.failed_since and not own.resolved_at}
        if was_failing != is_failing and not self.journal.is_read_only:
            with build.amending(self.data, self.settings) as draft:
                self.judge(ended, draft)

    @property
    def warnings(self) -> list[str]:
        failed = [own for own in (self.entry.deliveries if self.entry else ()) if own.error and not own.resolved_at]
        unread = [f"{file}: {why}" for file, why in self.journal.unreadable.items()]
        return [f"{own.name}: {own.error}" for own in failed] + unread
