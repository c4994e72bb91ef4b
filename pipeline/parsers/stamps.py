"""The time stamps of daemon logs, dagman.out among them."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_CLOCK = r"\d\d?:\d\d:\d\d(?:\.\d+)?"

STAMP = (
    rf"(?:\d{{1,4}}[/-]\d\d?(?:[/-]\d{{1,4}})?[ T]{_CLOCK}(?:Z| ?[+-]\d\d:?\d\d)?"
    rf"|(?:[A-Z][a-z]{{2}} ){{1,2}} ?\d\d? {_CLOCK}(?: \d{{4}})?|\(?\d{{9,10}}(?:\.\d+)?\)?)"
)
_FORMS = (
    re.compile(r"(?P<month>\d\d?)/(?P<day>\d\d?)(?:/(?P<year>\d+))? (?P<clock>[\d:]+)"),
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d+)[-/](?P<day>\d+)[ T](?P<clock>[\d:]+)[.\d ]*(?P<zone>[Z+-].*)?"),
    re.compile(r"(?:\w+ )?(?P<month>[A-Z]\w\w) +(?P<day>\d+) (?P<clock>[\d:]+)[.\d]*(?: (?P<year>\d+))?"),
)


def seconds(stamp: str, zone: ZoneInfo, year: int | None, not_after: float) -> int | None:
    """Epoch seconds, or None. A date without a year is in `year`, else the latest one up to `not_after`."""
    if epoch := re.fullmatch(r"\(?(\d{9,10})(?:\.\d+)?\)?", stamp):
        return int(epoch[1])
    parts = next((found.groupdict() for form in _FORMS if (found := form.match(stamp))), None)
    if not parts:
        return None
    written = int(parts["year"]) if parts["year"] else year
    if written is not None and written < 100:
        written += 1900 if written > 87 else 2000
    latest = datetime.fromtimestamp(not_after, zone).year
    for candidate in range(latest, latest - 8, -1) if written is None else (written,):
        try:
            month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.index(parts["month"]) + 1
            hour, minute, second = map(int, parts["clock"].split(":"))
            own_zone = datetime.strptime(parts["zone"], "%z").tzinfo if parts.get("zone") else zone
            at = datetime(candidate, month, int(parts["day"]), hour, minute, second, tzinfo=own_zone).timestamp()
        except (ValueError, OverflowError):
            continue
        if written is not None or at <= not_after + 300:
            return int(at)
    return None
