"""What each run said of the pool and sent to people, which alarms have been silenced, and what users were mailed.

These files are outside the manifests, because a run that fails must record its alarms too, and a silence must hold
while a run has the lock. `alarms/` and `notices/` have a file for each day, and `silences/` one for each use of
`condorlake silence`.
"""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from . import disk

Content = TypeVar("Content")


class Alarm(Struct, kw_only=True, omit_defaults=True):
    """An alarm as one run saw it. sql/alarms/queries/memory/next_records.sql explains the fields."""

    alarm_id: str
    state: str
    changed_in: int
    first_seen_at: datetime
    urgency: int
    kind: str | None = None
    topic: str | None = None
    subject: str | None = None
    what: str | None = None
    detail: str | None = None
    how_many: int | None = None
    least_size: float | None = None
    first_data_at: datetime | None = None
    last_data_at: datetime | None = None
    incident: int | None = None
    began_at: datetime | None = None
    latest_at: datetime | None = None
    ended_at: datetime | None = None
    hits: dict[str, str | None] | None = None
    jobs: int | None = None
    whom: dict[str, list[str] | None] | None = None
    lost_core_hours: float | None = None


class Delivery(Struct, kw_only=True, omit_defaults=True):
    """What one address of `notify.urls` has been told. It holds nothing of the URL but its scheme."""

    key: str  # a digest of the URL without its secrets
    name: str  # for people, such as "address 1 of notify.urls (mailto)"
    through: int = 0  # the last entry whose news it has had
    told: dict[str, int] = {}  # for each lasting alarm that it was sent, the `changed_in` then
    failed_since: datetime | None = None
    error: str | None = None
    resolved_at: datetime | None = None  # set only in the entry in which it worked again


class Entry(Struct, kw_only=True, omit_defaults=True):
    """What one run said."""

    number: int  # the time in milliseconds, or more if the clock has been set back
    batch: int | None = None  # the lake's last one then
    seen_at: datetime
    data_at: datetime | None = None
    alarms: list[Alarm] = []
    deliveries: list[Delivery] = []


class Silence(Struct):
    alarm_id: str
    set_at: datetime
    until_at: datetime
    set_by: str
    reason: str


class Topic(Struct):
    """What a mail said of one batch. sql/notices/views/notices.sql explains the fields."""

    topic: str
    batch: str | None
    remedy: str
    jobs: int
    schedds: list[str]


class Mail(Struct):
    """A mail of `condorlake notices`."""

    owner: str
    since_at: datetime  # it told of nothing older
    data_at: datetime  # the time of the newest record then
    topics: list[Topic]
    sent_at: datetime | None = None  # None if it was due, but was not sent


def _day_of(number: int) -> str:
    return f"{datetime.fromtimestamp(number / 1000, UTC):%Y-%m-%d}.json"


@dataclass
class Journal:
    root: Path  # the lake
    is_read_only: bool = False  # entries are then not written
    unreadable: dict[Path, str] = field(default_factory=dict)  # the files that were passed over, and why

    def _decode(self, file: Path, kind: type[Content]) -> Content | None:
        try:
            return msgspec.json.decode(file.read_bytes(), type=kind)
        except (OSError, ValueError) as error:
            self.unreadable[file] = f"passed over, because it cannot be read ({error}); restore it from a backup"
            return None

    def days(self) -> list[Path]:
        return sorted((self.root / "alarms").glob("[0-9]*.json"))

    def read_day(self, file: Path) -> list[Entry]:
        return self._decode(file, list[Entry]) or []

    def newest_first(self) -> Iterator[Entry]:
        for file in reversed(self.days()):
            yield from reversed(self.read_day(file))

    def latest(self, before: int | None = None) -> Entry | None:
        return next((entry for entry in self.newest_first() if before is None or entry.number < before), None)

    def since(self, number: int) -> Iterator[Entry]:
        """That entry and all later ones, in order."""
        for file in self.days():
            if file.name >= _day_of(number):
                yield from (entry for entry in self.read_day(file) if entry.number >= number)

    def next_number(self) -> int:
        latest = self.latest()
        return max(int(time.time() * 1000), latest.number + 1 if latest else 0)

    def write(self, entry: Entry) -> None:
        """Add an entry, or replace the one with its number. The caller holds the lock."""
        if self.is_read_only:
            return
        file = self.root / "alarms" / _day_of(entry.number)
        file.parent.mkdir(exist_ok=True)
        earlier = self.read_day(file) if file.exists() else []
        if file in self.unreadable and file.exists():
            (self.root / "set-aside").mkdir(exist_ok=True)
            file.replace(self.root / "set-aside" / f"{uuid.uuid4().hex[:8]}-{file.name}")
        entries = {own.number: own for own in [*earlier, entry]}
        disk.write_whole(file, msgspec.json.encode([entries[number] for number in sorted(entries)]))

    def _silence_files(self) -> dict[Path, Silence]:
        found = {file: self._decode(file, Silence) for file in sorted((self.root / "silences").glob("[0-9]*.json"))}
        return {file: silence for file, silence in found.items() if silence}

    def silences(self) -> list[Silence]:
        return list(self._silence_files().values())

    def silenced_at(self, moment: datetime) -> set[str]:
        latest = {own.alarm_id: own for own in sorted(self.silences(), key=lambda own: own.set_at)}
        return {alarm_id for alarm_id, own in latest.items() if own.until_at > moment}

    def mail_days(self) -> list[Path]:
        return sorted((self.root / "notices").glob("[0-9]*.json"))

    def read_mails(self, file: Path) -> list[Mail]:
        return self._decode(file, list[Mail]) or []

    def write_mails(self, day: date, mails: list[Mail]) -> None:
        """Add mails, in place of that day's unsent ones to the same owners. The caller holds the lock."""
        file, owners = self.root / "notices" / f"{day}.json", {mail.owner for mail in mails}
        file.parent.mkdir(exist_ok=True)
        earlier = self.read_mails(file) if file.exists() else []
        kept = [mail for mail in earlier if mail.sent_at or mail.owner not in owners]
        disk.write_whole(file, msgspec.json.encode(kept + mails))

    def revise(
        self, of_entry: Callable[[Entry], None], of_mail: Callable[[Mail], None], of_silence: Callable[[Silence], None]
    ) -> None:
        """Rewrite the journal with functions that change its items in place. The caller holds the lock."""

        def rewrite(file: Path, content: Any, edit: Callable[[Any], None]) -> None:
            old = msgspec.json.encode(content)
            for item in content if isinstance(content, list) else [content]:
                edit(item)
            if (new := msgspec.json.encode(content)) != old:
                disk.write_whole(file, new)

        for file in self.days():
            rewrite(file, self.read_day(file), of_entry)
        for file in self.mail_days():
            rewrite(file, self.read_mails(file), of_mail)
        for file, silence in self._silence_files().items():
            rewrite(file, silence, of_silence)

    def mask(self, mask: Callable[[str], str]) -> None:
        """Rewrite the text that came from records or from people. The caller holds the lock."""

        def edit(items: Iterable[object], *names: str) -> None:
            for item, name in product(items, names):
                setattr(item, name, (text := getattr(item, name)) and mask(text))

        self.revise(
            lambda entry: edit(entry.alarms, "subject", "what", "detail"),
            lambda mail: edit(mail.topics, "batch"),
            lambda silence: edit([silence], "reason"),
        )

    def add_silence(self, silence: Silence) -> None:
        (self.root / "silences").mkdir(exist_ok=True)
        name = f"{silence.set_at:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:12]}.json"
        disk.write_whole(self.root / "silences" / name, msgspec.json.encode(silence))
