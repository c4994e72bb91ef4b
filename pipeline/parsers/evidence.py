"""What a node left behind: its output, its scripts' output, kickstart records and Euryale's notes.

Kickstart records are read by pattern, not by an XML or YAML parser: they are often cut off or invalid,
and this way no entity or tag can be expanded.
"""

import html
import re
import textwrap
from dataclasses import dataclass

from . import limits

_TELLING = re.compile(
    r"(?i)error|fatal|fail|exception|unable|cannot|can't|denied|refused|no such|not found|invalid|abort"
    r"|killed|fault|timed? ?out|exceeded|no space|giving up|problem"
)
# A wrapper's last words, which only repeat that the job failed.
_BOILERPLATE = re.compile(r"(?i)exit.?code|exited with|cleaned up$|logging metrics|^#{4}|^Traceback")
_LAST_LINES = 6
_EARLIER_LINES = 3
_LINE_CHARS = 220

_RECORD = re.compile(r"<(?:\w+:)?invocation\b|^- invocation:", re.MULTILINE)
_ENVIRONMENT = re.compile(r"(?m)^[ \t]*<env key=.*\n|^  environment:\n(?: {3}.*\n|\n)*")
_XML = {
    "seconds": r'^<[^>]*?\sduration="(\d{1,12}(?:\.\d+)?)"',
    "site": r'^<[^>]*?\sresource="([^"]*)"',
    "exit_code": r'(?s)<mainjob\b.*?<regular exitcode="(\d{1,9})"',
    "exit_signal": r'(?s)<mainjob\b.*?<signalled signal="(\d{1,9})"',
    "failure": r"<failure error=[^>]*>([^<]*)",
    "stderr": r'(?s)id="stderr">(?:(?!</statcall>).)*?<data[^>]*>(.*?)(?:</data>|\Z)',
}
_YAML = {
    "seconds": r"(?m)^  duration: (\d{1,12}(?:\.\d+)?)",
    "site": r'(?m)^  resource: "([^"]*)"',
    "exit_code": r"(?ms)^  mainjob:.*?regular_exitcode: (\d{1,9})",
    "exit_signal": r"(?ms)^  mainjob:.*?signalled_signal: (\d{1,9})",
    "failure": r"failure_error: \d* *(.*)",
    "stderr": r"(?m)^    stderr:\n(?: {6}.*\n)*? {6}data: \|\n((?: {7}.*\n?|\n)*)",
}


@dataclass(frozen=True)
class Evidence:
    quote: str | None = None
    headline: str | None = None  # the one most telling line of `quote`
    site: str | None = None
    seconds: float | None = None
    exit_code: int | None = None
    exit_signal: int | None = None


def excerpt(text: str) -> tuple[str | None, str | None]:
    """The last lines and the last errors before them; and the most telling one."""
    lines = [line.rstrip()[:_LINE_CHARS] for line in re.split(r"[\r\n]", text) if line.strip()]
    if not lines:
        return None, None
    telling = [at for at, line in enumerate(lines) if _TELLING.search(line) and not _BOILERPLATE.search(line)]
    tail = max(len(lines) - _LAST_LINES, 0)
    earlier = [at for at in telling if at < tail][-_EARLIER_LINES:]
    quote = "\n".join([*(lines[at] for at in earlier), *["[...]"] * bool(earlier), *lines[tail:]])
    return quote[-limits.EVIDENCE_CHARS :], lines[telling[-1] if telling else -1].strip()


def is_kickstart(text: str) -> bool:
    return bool(_RECORD.search(text))


def without_environment(record: str) -> str:
    return _ENVIRONMENT.sub("", record)


def kickstart(text: str) -> Evidence:
    """A clustered job has several records: their time is summed, and the first that failed speaks."""
    starts = [found.start() for found in _RECORD.finditer(text)]
    records = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        patterns, clean = (_XML, html.unescape) if text[start] == "<" else (_YAML, textwrap.dedent)
        found = {name: re.search(pattern, text[start:end]) for name, pattern in patterns.items()}
        records.append({name: clean(match[1]) for name, match in found.items() if match})
    failed = (r for r in records if r.get("exit_code", "0") != "0" or "exit_signal" in r or "failure" in r)
    chosen = next(failed, records[-1] if records else {})
    times = [float(record["seconds"]) for record in records if "seconds" in record]
    code, signal = (int(chosen[name]) if name in chosen else None for name in ("exit_code", "exit_signal"))
    words = excerpt(chosen.get("stderr", "") + "\n" + chosen.get("failure", ""))
    return Evidence(*words, chosen.get("site"), sum(times) if times else None, code, signal)


def euryale_attempts(text: str) -> list[str]:
    """A .dbg file cut at each start of the PRE script."""
    return re.split(r"(?im)^(?=.*\bPRE: starting )", text)[1:]


def euryale(text: str) -> Evidence:
    sites = re.findall(r'(?i)chose site "?([^"\s]+)', text)
    # A line without a stamp is the script's own stderr.
    errors = re.findall(r"(?im)^(?:\d\S* \[\d+\] (.*(?:problem:|error:|out of site candidates).*)|([A-Z].*))", text)
    return Evidence(*excerpt("\n".join(a or b for a, b in errors)), site=sites[-1] if sites else None)


def script_runs(text: str, node: str, script: str) -> list[str]:
    """What each run of a node's script wrote to its DEBUG file."""
    pieces = re.split(r"(?m)^\*\*\* Node=(\S+) Type=(\w+) .*\n", text)
    runs = zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
    return [output for name, kind, output in runs if name == node and kind.lower() == script]


def read(role: str, text: str) -> Evidence:
    if role == "kickstart":
        return kickstart(text)
    return euryale(text) if role == "euryale" else Evidence(*excerpt(text))
