"""Word a run's news for a mail or a chat."""

from dataclasses import replace

import msgspec

from ..lake.journal import Alarm
from ..reports.morning import words
from ..reports.morning.verdict import Verdict

_MOST_ITEMS = 50
_STATES = {"new": "new", "worse": "worse", "ended": "over"}


def compose(verdict: Verdict, news: list[Alarm]) -> tuple[str, str]:
    """A title and a text. The title has no text of a user's."""
    states = {alarm.alarm_id: alarm.state for alarm in news if alarm.state != "ended"}
    items = [item | {"state": states[item["alarm_id"]]} for item in verdict.items if item["alarm_id"] in states]
    ended = [
        msgspec.structs.asdict(alarm) | {"owner_names": (alarm.whom or {}).get("owners")}
        for alarm in news
        if alarm.state == "ended"
    ]
    counts = {word: sum(alarm.state == state for alarm in news) for state, word in _STATES.items()}
    changes = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
    shown = replace(verdict, items=items[:_MOST_ITEMS], more=len(items[_MOST_ITEMS:]), ended=ended)
    return f"condorlake: {changes}. {verdict.summary['verdict']}", words.as_text(shown, is_mail=True)
