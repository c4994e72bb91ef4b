"""Forget in the lake's journal: what alarms said of people, what they were mailed, and why alarms were silenced."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache

from ..lake.journal import Alarm, Entry, Journal, Mail, Silence
from ..parsers.forgotten.orders import Orders, replacer


@dataclass
class _Editor:
    orders: Orders
    # `demand` leaves a wait out if an alarm `unmatchable` of its time names its owner. So such an alarm must have the
    # stand-ins of the waits that are forgotten, and keep the names of those that are not.
    due_owners: set[str]
    staying_since: dict[str, datetime]

    def __post_init__(self) -> None:
        self._without_names = cache(self.orders.without_names)  # a lasting alarm says the same each night

    def _is_due(self, name: str, at: datetime) -> bool:
        person = self.orders.person(name)
        is_ordered = person is not None and (not person.is_back or at.timestamp() <= person.until)
        return is_ordered or at.timestamp() < (self.orders.before or 0)

    def _alarm(self, alarm: Alarm, at: datetime) -> None:
        whom, hits, stand_in = alarm.whom or {}, alarm.hits or {}, self.orders.stand_in
        owners, users = whom.get("owners") or [], whom.get("users") or []
        due = {
            name: stand_in(name)
            for name in filter(None, (*owners, *users, hits.get("owner")))
            if self._is_due(name, at)
        }
        is_all_due = any(own and due.keys() >= set(own) for own in (owners, users))
        # The words of an alarm about one person's work, or about DAGs, quote names and paths of jobs.
        if is_all_due and (len(owners) == 1 or whom.get("dag_paths")):
            alarm.subject, alarm.what, alarm.detail, whom["dag_paths"] = None, "Jobs that have been forgotten", None, []
            hits |= {"workflow": None} if hits else {}

        def edit(text: str | None) -> str | None:
            return text and replacer(due)(self._without_names(text))

        alarm.subject, alarm.what = edit(alarm.subject), edit(alarm.what)
        # A detail that names a person goes on to quote their jobs.
        alarm.detail = None if owners and edit(alarm.detail) != alarm.detail else edit(alarm.detail)
        hits |= {key: edit(hits[key]) for key in ("owner", "workflow") if key in hits}
        if whom.get("dag_paths"):
            whom["dag_paths"] = list(filter(None, map(edit, whom["dag_paths"] or [])))
        for key, names in (("owners", owners), ("users", users)):
            kept = {due.get(name, name) for name in names}
            if alarm.kind == "unmatchable" and key == "owners":
                kept |= {stand_in(name) for name in self.due_owners.intersection(names)}
                kept |= {name for name in names if name in self.staying_since and self.staying_since[name] <= at}
            if names:
                whom[key] = sorted(kept)

    def entry(self, entry: Entry) -> None:
        for alarm in entry.alarms:
            self._alarm(alarm, entry.data_at or entry.seen_at)
        for delivery in entry.deliveries:
            delivery.error = delivery.error and self._without_names(delivery.error)

    def mail(self, mail: Mail) -> None:
        is_due = self._is_due(mail.owner, mail.data_at)
        mail.owner = self.orders.stand_in(mail.owner) if is_due else mail.owner
        for topic in mail.topics:
            topic.batch = None if is_due else topic.batch and self._without_names(topic.batch)

    def silence(self, silence: Silence) -> None:
        silence.set_by, silence.reason = map(self._without_names, (silence.set_by, silence.reason))


def forget(journal: Journal, orders: Orders, waits: list[tuple[str, bool, datetime]]) -> None:
    """`waits` are the rows of the query waiting_owners."""
    due = {owner for owner, is_due, _ in waits if is_due}
    editor = _Editor(orders, due, {owner: since for owner, is_due, since in waits if not is_due})
    journal.revise(editor.entry, editor.mail, editor.silence)
