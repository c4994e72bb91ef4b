"""The words of one user's mail."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from ..lake.journal import Topic
from ..parsers.dags.files import CAVEATS
from ..reports.diagnosis_layout import UNMATCHABLE_ADVICE, cause_line, example_words, jobs_line, unmatchable_line
from ..reports.formats import cell, counted, duration, escape_controls
from ..reports.sections import Row

_IN_FULL = 5  # topics of one mail
_IN_BRIEF = 15  # further ones; any others wait for the next mail
_CAUSES = 3  # of one topic
# What a subject line counts, in the order in which topics are told.
_NOUNS = {
    "held": "held job",
    "unmatchable": "unmatchable job",
    "dag": "failed DAG node",
    "failed": "failed job",
    "memory": "oversized request",
    "cores": "oversized request",
}


@dataclass(frozen=True)
class Letter:
    owner: str
    subject: str  # has no text that a user chose
    text: str
    topics: list[Topic]


def _paragraph(text: str, first: str = "   ", others: str = "   ") -> str:
    """Any line breaks in users' text are spelt out, so that none of it can pass for a line of ours."""
    one_line = escape_controls(text).replace("\n", "\\n")
    return textwrap.fill(
        one_line, 76, initial_indent=first, subsequent_indent=others, break_long_words=False, break_on_hyphens=False
    )


def _command(row: Row) -> Iterator[str]:
    if row["next_command"]:
        yield "\n       " + escape_controls(row["next_command"]).replace("\n", "\\n")


def _hours(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 10 else f"{hours:.1f}"


def _what(row: Row) -> str:
    if row["topic"] != "dag":
        return jobs_line(row)
    more = f"; {counted(row['jobs'] - 1, 'more node')} failed alike" if row["jobs"] > 1 else ""
    return ("Node " if row["node"] else "") + cause_line(row) + more


def _cause(row: Row) -> Iterator[str]:
    stake = [
        row.get("waited_seconds") and f"waiting for {duration(row['waited_seconds'])} so far",
        (row["core_hours"] or 0) >= 0.05 and f"{_hours(row['core_hours'])} core-hours spent",
    ]
    yield _paragraph("; ".join([_what(row), *(str(part) for part in stake if part)]) + ".")
    if row["topic"] != "dag" and (example := example_words(row)):
        yield _paragraph(example)
    # Without output to quote, the headline of such a failure only repeats the exit code.
    if row["headline"] and (row["evidence_path"] or row["cause"] not in ("job_exit", "job_signal")):
        yield _paragraph(row["headline"].strip(), "   > ", "   > ")
    if row["evidence_path"]:
        caveats = (line for line in row["evidence"].split("\n") if line in CAVEATS.values())
        yield _paragraph(" ".join([f"See {row['evidence_path']}", *caveats]))
    yield _paragraph(row["advice"].removesuffix(row["next_command"] or ""))
    yield from _command(row)


def _unmatchable(row: Row) -> Iterator[str]:
    yield _paragraph(f"{unmatchable_line(row)} {UNMATCHABLE_ADVICE}")
    yield from _command(row)


def _setting(row: Row) -> str:
    return (
        f"request_memory = {row['suggested']:.0f}MB"
        if row["topic"] == "memory"
        else f"request_cpus = {row['suggested']:g}"
    )


def _request(row: Row) -> Iterator[str]:
    if row["topic"] == "memory":
        asked, used = f"{row['requested']:,.0f} MiB of memory", f"used more than {row['peak']:,.0f} MiB"
        unit = "GiB-hours"
    else:
        asked, used = f"{row['requested']:g} cores", f"kept more than {row['peak']:.1f} busy"
        unit = "core-hours"
    yield _paragraph(
        f"{counted(row['jobs'], 'recent job')} asked for {asked}, and no job of this batch that was measured {used}."
        f" With `{_setting(row)}` in the submit file they would fit more machines, and would have left"
        f" {_hours(row['spare_hours'])} {unit} for other work."
    )


def _title(rows: list[Row]) -> str:
    first = rows[0]
    title = (
        f"DAG {first['batch']} ({first['dag_status']})" if first["topic"] == "dag" else first["batch"] or "Your jobs"
    )
    return f"{title}, on {first['schedd']}" if first.get("schedd") else title


def _in_full(number: int, rows: list[Row]) -> str:
    first = rows[0]
    lines_of = {"unmatchable": _unmatchable, "memory": _request, "cores": _request}.get(first["topic"], _cause)
    parts = []
    for before, row in pairwise([first, *rows[:_CAUSES]]):
        heading = [_paragraph(f"{_title([row])}:")] if row.get("schedd") != before.get("schedd") else []
        parts.append("\n".join([*heading, *lines_of(row)]))
    if more := sum(row["jobs"] for row in rows[_CAUSES:]):
        parts.append(_paragraph(f"Not shown: {counted(more, 'more ' + _NOUNS[first['topic']])} of this batch."))
    return _paragraph(_title(rows), f"{number}. ") + "\n" + "\n\n".join(parts)


def _in_brief(number: int, rows: list[Row]) -> str:
    row = rows[0]
    if row["topic"] == "unmatchable":
        text = unmatchable_line(row)
    elif row["topic"] in ("memory", "cores"):
        text = f"`{_setting(row)}` is enough."
    else:
        text = f"{_what(row)}. {row['advice'].partition('. ')[0].rstrip('.')}."
    more = f" There are {sum(own['jobs'] for own in rows):,} such jobs in all." if len(rows) > 1 else ""
    return _paragraph(f"{_title(rows)}: {text}{more}", f"{number}. ")


def write(owner: str, rows: list[Row], data_at: datetime, signature: str) -> Letter:
    """`rows` are the owner's, from the sections of sql/reports/notices/."""
    by_topic = defaultdict(list)
    for row in rows:
        by_topic[row["topic"], row["batch"], row["remedy"]].append(row)

    def rank(own: list[Row]) -> tuple[int, float]:
        return list(_NOUNS).index(own[0]["topic"]), -sum(row.get("core_hours") or 0 for row in own)

    told = sorted(by_topic.values(), key=rank)[: _IN_FULL + _IN_BRIEF]
    topics, counts = [], Counter[str]()
    for own in told:
        jobs, schedds = sum(row["jobs"] for row in own), {row.get("schedd") for row in own}
        topics.append(Topic(own[0]["topic"], own[0]["batch"], own[0]["remedy"], jobs, sorted(filter(None, schedds))))
        counts[_NOUNS[own[0]["topic"]]] += 1 if own[0]["topic"] in ("memory", "cores") else jobs
    later = f" The next mail will have {counted(n, 'more topic')}." if (n := len(by_topic) - len(told)) else ""
    paragraphs = [
        f"Hello {owner},",
        _paragraph(
            f"As of {cell(data_at)[:16]} {data_at:%Z}, this HTCondor work of yours needs your attention.", "", ""
        ),
        *((_in_full if number <= _IN_FULL else _in_brief)(number, own) for number, own in enumerate(told, 1)),
        _paragraph(f"You will not be told of the same again for 7 days.{later}", "", ""),
        signature,
    ]
    subject = "HTCondor: " + ", ".join(counted(count, noun) for noun, count in counts.items())
    return Letter(owner, subject, "\n\n".join(paragraphs) + "\n", topics)
