"""Alarms and incidents in plain words, for a terminal, a mail and the page."""

import textwrap
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from ..formats import cell, counted, escape_controls
from ..sections import Row

if TYPE_CHECKING:
    from .verdict import Verdict

URGENCIES = {1: "Act now", 2: "Today", 3: "When there is time"}

_INDENT = "    "
_OWNERS_NAMED = 8


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def examples(item: Row) -> str:
    """Such as "12.0, 11.0 on ap1; 7.3 on ap2"."""
    by_schedd: dict[str | None, list[str]] = {}
    for job, schedd in zip(item["example_jobs"], item["example_schedds"], strict=True):
        by_schedd.setdefault(schedd, []).append(job)
    return "; ".join(cell(jobs) + (f" on {cell(schedd)}" if schedd else "") for schedd, jobs in by_schedd.items())


def standing(item: Row) -> str:
    """Whether a lasting alarm is new, since when it has lasted, and its silence."""
    sentences = [f"{item['state'].capitalize()}."] if item["state"] else []
    if item["began_at"]:
        sentences.append(f"Since {_time(item['began_at'])}.")
    elif item["first_seen_at"] and item["state"] != "new":
        sentences.append(f"First seen {_time(item['first_seen_at'])}.")
    if item["silenced_until"]:
        why = f": {item['silence_reason']}" if item["silence_reason"] else "."
        sentences.append(f"Silenced until {_time(item['silenced_until'])}{why}")
    return " ".join(sentences)


def _toll(incident: Row) -> str:
    """When an incident or an alarm that is over began and ended, whom it hit, and the hours that it lost."""
    began = _time(incident["began_at"] or incident["first_seen_at"])
    ended, owners = incident["ended_at"], incident["owner_names"] or []
    if ended:
        sentences = [f"At {began}." if _time(ended) == began else f"From {began} to {_time(ended)}."]
    else:
        sentences = [f"Since {began}, and still raised."]
    more = f" and {len(owners) - _OWNERS_NAMED:,} more" * (len(owners) > _OWNERS_NAMED)
    if owners or incident["jobs"]:
        jobs = counted(incident["jobs"], "job") if incident["jobs"] else "the work"
        sentences.append(f"It hit {jobs}" + (f" of {cell(owners[:_OWNERS_NAMED])}{more}." if owners else "."))
    if incident["lost_core_hours"] is not None:
        sentences.append(f"Core-hours lost: {cell(incident['lost_core_hours'])}.")
    return " ".join(sentences)


def _paragraph(text: str, first: str = "", rest: str = "") -> str:
    """Paths and names are never split, so that they can be copied."""
    words = " ".join(escape_controls(text).split())
    return textwrap.fill(
        words, 78, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )


def _entry(title: str, *paragraphs: str | None) -> list[str]:
    return ["", _paragraph(title, "  * ", _INDENT), *(_paragraph(own, _INDENT, _INDENT) for own in paragraphs if own)]


def _lasting(items: Sequence[Row], with_queries: bool) -> list[str]:
    lines, heading = list[str](), None
    for item in items:
        own = "Silenced" if item["silenced_until"] else URGENCIES.get(item["urgency"], f"Urgency {item['urgency']}")
        if own != heading:
            lines += ["", (heading := own).upper()]
        count = f" ({item['how_many']:,})" if (item["how_many"] or 0) > 1 else ""
        jobs = f"For example: {examples(item)}" if item["example_jobs"] else None
        lines += _entry(f"{cell(item['what'])}{count}", item["detail"], standing(item), jobs, f"Id: {item['alarm_id']}")
        if item["query"] and with_queries:
            lines.append(_INDENT + escape_controls(item["query"]).replace(";\n", f";\n{_INDENT}"))
    return lines


def incidents(rows: Sequence[Row]) -> list[str]:
    return [line for row in rows for line in _entry(cell(row["what"]), _toll(row), f"Id: {row['alarm_id']}")]


def whose(owner: str | None = None, acct_group: str | None = None) -> str:
    """Such as "alice in group bio". Empty if nobody is chosen."""
    return " in ".join(filter(None, (owner and cell(owner), acct_group and f"group {cell(acct_group)}")))


def as_text(verdict: "Verdict", is_mail: bool = False, owner: str | None = None, acct_group: str | None = None) -> str:
    """A mail has only what has changed, and no SQL."""
    summary = verdict.summary
    lines = [_paragraph(summary[name]) for name in ("verdict", "as_of", "harvest")]
    lines += [_paragraph(f"Only the jobs of {whose(owner, acct_group)}.")] if owner or acct_group else []
    lines += _lasting(verdict.items, with_queries=not is_mail)
    lines += ["", f"{verdict.more:,} more; `condorlake attention --limit 0` shows all."] if verdict.more else []
    if verdict.ended:
        # With a source unread, an alarm may only have gone out of sight.
        lines += ["", "OVER" if summary["is_whole"] else "OVER, AS FAR AS THE DATA SHOW", *incidents(verdict.ended)]
    if is_mail:
        lines += ["", "These are the changes only. `condorlake attention` lists every alarm."]
    elif any(item["query"] for item in verdict.items):
        lines += ["", "To list what is behind an item, paste its query into `condorlake sql -`."]
    if any(item["urgency"] < 3 and not item["silenced_until"] for item in verdict.items):
        lines += ["", "To silence an alarm: condorlake silence ID --for 7d --reason TEXT"]
    return "\n".join(lines)
