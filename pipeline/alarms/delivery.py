"""Send what is new, worse or over to each address of `notify.urls`, once.

A URL holds passwords and tokens, and so may anything that Apprise or its libraries say of it. Nothing that they log or
raise is therefore passed on.
"""

import hashlib
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import apprise
import msgspec

from ..config import Notify
from ..lake.journal import Alarm, Delivery, Entry, Journal

_TIMEOUT_SECONDS = 60
_RETRY = "The next run tries again"
_FAILED = f"the service did not take the message. {_RETRY}; `apprise -vv -b test URL` shows the cause"
_UNUSABLE = f"Apprise cannot use this URL; correct it in the settings. {_RETRY}"

Compose = Callable[[list[Alarm]], tuple[str, str]]  # gives a message's title and text


@contextmanager
def _unheard() -> Iterator[None]:
    """Drop whatever is logged or raised inside the block."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with suppress(Exception):
            yield
    finally:
        logging.disable(before)


def _services(urls: Sequence[str]) -> Iterator[tuple[Delivery, apprise.NotifyBase | None]]:
    """Each address, as one that has been told nothing. It stays the same address if only its password changes."""
    seen = Counter[str]()
    for place, url in enumerate(urls, 1):
        service, public = None, ""
        with _unheard():
            if found := apprise.Apprise.instantiate(url):
                service, public = found, found.url(privacy=True).partition("?")[0]
        seen[public] += 1
        key = hashlib.sha256(f"{public} {seen[public]}".encode()).hexdigest()[:8]
        scheme = f" ({public.partition(':')[0]})" if public else ""
        yield Delivery(key=key, name=f"address {place} of notify.urls{scheme}"), service


def _untold(journal: Journal, entry: Entry, delivery: Delivery, urgency: int, silenced: set[str]) -> list[Alarm]:
    """The alarms that are news to this address, with those that ended while it could not be reached."""
    missed = [own for own in journal.since(delivery.through + 1) if own.number < entry.number]
    ended = [alarm for own in (*missed, entry) for alarm in own.alarms if alarm.state == "ended"]
    lasting = [alarm for alarm in entry.alarms if alarm.state not in ("ended", "hidden")]
    news = [alarm for alarm in ended if alarm.alarm_id in delivery.told or alarm.urgency <= urgency]
    for alarm in lasting:
        told = delivery.told.get(alarm.alarm_id, 0)
        if alarm.urgency <= urgency and told < alarm.changed_in:
            is_known = told and not any(own.alarm_id == alarm.alarm_id for own in ended)
            news.append(msgspec.structs.replace(alarm, state="worse" if is_known else "new"))
    return [alarm for alarm in news if alarm.alarm_id not in silenced and alarm.kind != "delivery"]


def _send(service: apprise.NotifyBase, news: list[Alarm], title: str, text: str) -> bool:
    urgency = min((alarm.urgency for alarm in news if alarm.state != "ended"), default=None)
    kinds = {None: apprise.NotifyType.SUCCESS, 1: apprise.NotifyType.FAILURE}
    kind = kinds.get(urgency, apprise.NotifyType.WARNING)
    with _unheard():
        sender = apprise.Apprise(service)
        return bool(sender.notify(text, title, kind, apprise.NotifyFormat.TEXT, timeout=_TIMEOUT_SECONDS))
    return False


def deliver(journal: Journal, entry: Entry, notify: Notify, compose: Compose) -> None:
    """Tell each address, and note in `entry` and in the journal what came of it."""
    known, now = {own.key: own for own in entry.deliveries}, datetime.fromtimestamp(time.time(), UTC)
    silenced = journal.silenced_at(now)
    services = list(_services(notify.urls))
    # An address that has left the settings fails no more.
    gone = [own for key, own in known.items() if own.failed_since and key not in {new.key for new, _ in services}]
    deliveries = {own.key: msgspec.structs.replace(own, resolved_at=now) for own in gone}
    for new, _ in services:
        # A new address is told what lasts, and nothing of what ended before it was added.
        deliveries[new.key] = known.get(new.key) or msgspec.structs.replace(new, through=entry.number - 1)
    entry.deliveries = list(deliveries.values())

    for new, service in services:
        delivery = deliveries[new.key]
        delivery.name = delivery.name if delivery.failed_since else new.name  # the problem is known by that name
        news = _untold(journal, entry, delivery, notify.urgency, silenced)
        if service and (not news or _send(service, news, *compose(news))):
            told = delivery.told | {alarm.alarm_id: alarm.changed_in for alarm in news if alarm.state != "ended"}
            lasting = {alarm.alarm_id for alarm in entry.alarms if alarm.state != "ended"}
            delivery.told = {alarm_id: changed_in for alarm_id, changed_in in told.items() if alarm_id in lasting}
            delivery.through, delivery.resolved_at = entry.number, now if delivery.failed_since else None
        else:
            delivery.failed_since, delivery.error = delivery.failed_since or now, _FAILED if service else _UNUSABLE
        journal.write(entry)  # at once, so that a kill does not make the next run send it again
    if not services:
        journal.write(entry)
