"""Write the mails that are due to the outbox, send them if asked to, and record each in the lake's journal."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import EmailMessage
from pathlib import Path

import duckdb

from .. import data_folder
from ..config import Settings
from ..errors import Failure
from ..lake import disk
from ..lake.journal import Journal, Mail
from ..parsers.forgotten.orders import PREFIX as STAND_IN
from ..reports import sections
from ..reports.sections import Row
from ..warehouse import build, connection, journal_tables
from . import letter, mail


@dataclass
class Draft:
    record: Mail
    message: EmailMessage
    file: Path
    error: str | None = None  # why it was not sent


@dataclass
class Outcome:
    drafts: list[Draft] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _news(data: Path, journal: Journal) -> tuple[list[Row], list[Row]]:
    """The rows of the section `period`, and those of all the others."""
    with connection.open_for_reports(data) as db:
        # The warehouse lacks the latest mails if their run was killed, so the sections read this table in its place.
        db.execute("create temp table notice_records as from internal.notice_records")
        journal_tables.load_notices(db, journal, "temp.notice_records")
        if journal.unreadable:
            file, why = next(iter(journal.unreadable.items()))
            raise Failure(f"{file}: {why}. Until then, or until it is deleted, it is not known who has been told what")
        try:
            found = sections.fetch(db, "notices", wanted=["period", "requests", "unmatchable"])
            connection.narrow(db, since=min(row["earliest_at"] for row in found["period"].rows))
            found |= sections.fetch(db, "notices", wanted=["jobs", "dags"])
        except duckdb.Error as error:
            raise Failure(connection.explain(error)) from None
    return found.pop("period").rows, [row for section in found.values() for row in section.rows]


def _chosen_owners(data: Path, owner: str | None, group: str | None) -> set[str] | None:
    """None for all. A group only chooses who gets mail: each mail is still about all of its owner's jobs."""
    if group is None:
        return None if owner is None else {owner}
    with connection.open_for_reports(data) as db:
        connection.narrow(db, acct_group=group)
        return {name for (name,) in db.execute("from owners_of_group").fetchall() if owner in (None, name)}


def _write_drafts(data: Path, settings: Settings, journal: Journal, chosen: set[str] | None) -> Outcome:
    periods, rows = _news(data, journal)
    by_owner, outcome, outbox = defaultdict(list), Outcome(), data / "outbox"
    for row in rows:
        is_exempt = row["owner"] in settings.notices.exempt or row["owner"].startswith(STAND_IN)
        if not is_exempt and (chosen is None or row["owner"] in chosen):
            by_owner[row["owner"]].append(row)
    outbox.mkdir(exist_ok=True)
    for old in outbox.glob("*.eml"):
        if chosen is None or old.stem in chosen:
            old.unlink()
    for owner, own in sorted(by_owner.items()):
        if not (address := mail.address_of(owner, settings.notices)):
            outcome.warnings.append(
                f'no mail for "{owner}": that is not a plain name, or an address in notices.domains'
            )
            continue
        since_at, data_at = min((row["since_at"], row["data_at"]) for row in periods if row["owner"] in (None, owner))
        written = letter.write(owner, own, data_at, settings.notices.signature)
        message = mail.compose(written, address, settings.notices)
        disk.write_whole(file := outbox / f"{owner}.eml", bytes(message))
        outcome.drafts.append(Draft(Mail(owner, since_at, data_at, written.topics), message, file))
    return outcome


def _now() -> datetime:
    return datetime.fromtimestamp(time.time(), UTC)


def _send(drafts: list[Draft], settings: Settings, journal: Journal) -> None:
    """All are first recorded as owed, so that what a failure or a kill leaves unsent does not grow too old to tell."""
    day, records, unreachable = _now().date(), [draft.record for draft in drafts], None
    journal.write_mails(day, records)
    for draft in drafts:
        try:
            if unreachable:
                raise unreachable
            mail.send(draft.message, settings.notices)
        except mail.NotSent as error:
            draft.error, unreachable = str(error), error if isinstance(error, mail.Unreachable) else None
            continue
        draft.record.sent_at = _now()
        journal.write_mails(day, [draft.record])


def run(data: Path, settings: Settings, only_owner: str | None, is_sending: bool, group: str | None = None) -> Outcome:
    data_folder.require_lake(data)
    journal = Journal(data / "lake")
    with data_folder.locked(data, settings):
        outcome = _write_drafts(data, settings, journal, _chosen_owners(data, only_owner, group))
        if is_sending and outcome.drafts:
            _send(outcome.drafts, settings, journal)
            try:
                with build.amending(data, settings):
                    pass
            except (Failure, OSError) as error:
                outcome.warnings.append(f"the view `notices` lacks these mails until the next run ({error})")
    return outcome
