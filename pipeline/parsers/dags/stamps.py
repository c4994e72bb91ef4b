"""The time stamps of daemon logs, dagman.out among them, as written. SQL gives them their year and zone."""

import re
from datetime import UTC, datetime

NO_YEAR = 1904  # a placeholder for a date that has no year; a leap year, so that 29 February is valid

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_CLOCK = r"\d\d?:\d\d:\d\d(?:\.\d+)?"

STAMP = (
    rf"(?:\d{{1,4}}[/-]\d\d?(?:[/-]\d{{1,4}})?[ T]{_CLOCK}(?:Z| ?[+-]\d\d:?\d\d)?"
    rf"|(?:[A-Z][a-z]{{2}} ){{1,2}} ?\d\d? {_CLOCK}(?: \d{{4}})?|\(?\d{{9,10}}(?:\.\d+)?\)?)"
)
_EPOCH = re.compile(r"\(?(\d{9,10})(?:\.\d+)?\)?")
_FORMS = (
    re.compile(r"(?P<month>\d\d?)/(?P<day>\d\d?)(?:/(?P<year>\d+))? (?P<clock>[\d:]+)"),
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d+)[-/](?P<day>\d+)[ T](?P<clock>[\d:]+)[.\d ]*(?P<zone>[Z+-].*)?"),
    re.compile(r"(?:\w+ )?(?P<month>[A-Z]\w\w) +(?P<day>\d+) (?P<clock>[\d:]+)[.\d]*(?: (?P<year>\d+))?"),
)


def read(stamp: str) -> datetime | None:
    """The time in UTC if the stamp names its zone, and otherwise a naive time. None if it is not a date."""
    if epoch := _EPOCH.fullmatch(stamp):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    parts = next((found.groupdict() for form in _FORMS if (found := form.match(stamp))), None)
    if not parts:
        return None
    try:
        year = int(parts["year"] or NO_YEAR)
        year += 0 if year >= 100 else 1900 if year > 87 else 2000
        month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.index(parts["month"]) + 1
        hour, minute, second = map(int, parts["clock"].split(":"))
        zone = datetime.strptime(parts["zone"], "%z").tzinfo if parts.get("zone") else None
        at = datetime(year, month, int(parts["day"]), hour, minute, second, tzinfo=zone)
        at = at.astimezone(UTC) if zone else at
    except (ValueError, OverflowError):
        return None
    return at if NO_YEAR <= at.year < 3000 else None
