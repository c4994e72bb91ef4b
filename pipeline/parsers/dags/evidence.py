"""What a node left behind: its output, its scripts' output, kickstart records and Euryale's notes.

Kickstart is Pegasus's job wrapper, and Euryale an older planner of grid DAGs.
Kickstart records are read by pattern, not by an XML or YAML parser: they are often cut off or invalid,
and this way no entity or tag can be expanded.
"""

import html
import re
import textwrap
from dataclasses import dataclass, replace

from .. import limits

# A line's weight: how likely it is to explain a failure. The first pattern that matches decides.
WARNING, PLAIN, TROUBLED, FATAL = range(4)
_WEIGHTS = (
    # A wrapper's last lines only repeat that the job failed, and the frames of a stack only say where.
    (PLAIN, r"(?i)exit.?code|exited with|cleaned up$|logging metrics|^#{4}|^Traceback|^\s+at \S+\(|^\s+File \""),
    (FATAL, r"^[\w.]+(?:Error|Exception)(?::|$)|\b(?:FATAL|CRITICAL|PANIC)\b"),
    (WARNING, r"(?i)^.{0,60}?(?:\bwarn(?:ing)?\b|[a-z]warning:)|(?-i:\b(?:INFO|DEBUG)\b(?!.*(?:ERROR|[Ff]ailed)))"),
    (FATAL, r"\bERROR\b|(?i:\b(?:error|fatal)(?: in .*)?:|fatal e|segmentation (?:fault|vio)|core dumped)|^Exception in"
            r"|terminate called|what\(\):|\w(?:Error|Exception): "),
    (TROUBLED, r"(?i)error|fatal|fail|exception|unable|cannot|can't|could not|denied|refused|no such|not found|invalid"
               r"|abort|killed|(?<!de)fault|timed? ?out|exceeded|no space|giving up|problem|out of memory"),
)  # fmt: skip
_PATTERNS = [(weight, re.compile(pattern)) for weight, pattern in _WEIGHTS]
_PERL_DIED = re.compile(r"(?i)(?:unable|cannot|can't|could not|died|fail).* at \S+ line \d+\.$")
_ONLY_A_TAG = re.compile(r"\b(?:FATAL|ERROR)\W*$")  # the message is on the next line
# Phrases such as "0 errors", and names such as error.log, are removed before a line is weighed.
_NO_EVIDENCE = re.compile(
    r"(?i)\b(?:no|0|without) (?:errors?|failures?|failed|problems?)\b|\b(?:errors?|failures?|failed) ?[:=] ?0\b"
    r"|[\w.~-]*/[\w./-]+|\b[\w-]+\.(?:log|txt|out|err|csv|dat|json|py|sh)\b"
)
_LAST_LINES = 6
_EARLIER_LINES = 3
_LINE_CHARS = 220

_RECORD = re.compile(r"<(?:\w+:)?invocation\b|^- invocation:", re.MULTILINE)
_ENVIRONMENT = re.compile(r"(?m)^[ \t]*<env key=.*\n|^  environment:\n(?: {3}.*\n|\n)*")
_STREAMS = ("stdout", "stderr")
_XML = {
    "seconds": r'^<[^>]*?\sduration="(\d{1,12}(?:\.\d+)?)"',
    "site": r'^<[^>]*?\sresource="([^"]*)"',
    "exit_code": r'(?s)<mainjob\b.*?<regular exitcode="(-?\d{1,18})"',
    "exit_signal": r'(?s)<mainjob\b.*?<signalled signal="(\d{1,9})"',
    "failure": r"<failure error=[^>]*>([^<]*)",
    **{name: rf'(?s)id="{name}">(?:(?!</statcall>).)*?<data[^>]*>(.*?)(?:</data>|\Z)' for name in _STREAMS},
}
_YAML = {
    "seconds": r"(?m)^  duration: (\d{1,12}(?:\.\d+)?)",
    "site": r'(?m)^  resource: "([^"]*)"',
    "exit_code": r"(?ms)^  mainjob:.*?regular_exitcode: (-?\d{1,18})",
    "exit_signal": r"(?ms)^  mainjob:.*?signalled_signal: (\d{1,9})",
    "failure": r"failure_error: \d* *(.*)",
    **{name: rf"(?m)^    {name}:\n(?: {{6}}.*\n)*? {{6}}data: \|\n((?: {{7}}.*\n?|\n)*)" for name in _STREAMS},
}


@dataclass(frozen=True)
class Evidence:
    quote: str | None = None
    headline: str | None = None  # the line of `quote` that best explains the failure
    site: str | None = None
    kickstart_seconds: float | None = None
    exit_code: int | None = None
    exit_signal: int | None = None
    weight: int | None = None  # of the headline


def _weights(lines: list[str]) -> list[int]:
    weights, is_in_traceback, is_announced = [], False, False
    for line in lines:
        if is_in_traceback:  # it ends in its first line that is not indented
            is_in_traceback = line[0].isspace()
            weights.append(PLAIN if is_in_traceback else FATAL)
            continue
        is_in_traceback, words = line.startswith("Traceback (most recent"), _NO_EVIDENCE.sub("", line)
        weight = next((weight for weight, pattern in _PATTERNS if pattern.search(words)), PLAIN)
        weights.append(FATAL if (is_announced and not is_in_traceback) or _PERL_DIED.search(line) else weight)
        is_announced = weight == FATAL and bool(_ONLY_A_TAG.search(line))
    return weights


def excerpt(text: str) -> Evidence:
    """Quote the last lines, and the last errors before them. The headline is the last line of the highest weight."""
    lines = [line.rstrip()[:_LINE_CHARS] for line in re.split(r"[\r\n]", text) if line.strip()]
    if not lines:
        return Evidence()
    weights = _weights(lines)
    tail = max(len(lines) - _LAST_LINES, 0)
    weight, best = max((weight, at) for at, weight in enumerate(weights) if at >= tail or weight > PLAIN)
    earlier = [at for at in range(tail) if weights[at] > PLAIN][-_EARLIER_LINES:]
    if best < tail and best not in earlier:
        earlier[0] = best
    quote = "\n".join([*(lines[at] for at in earlier), *(["[...]"] if earlier else []), *lines[tail:]])
    return Evidence(quote[-limits.EVIDENCE_CHARS :], lines[best].strip(), weight=weight)


def is_kickstart(text: str) -> bool:
    return bool(_RECORD.search(text))


def without_environment(record: str) -> str:
    return _ENVIRONMENT.sub("", record)


def kickstart(text: str) -> Evidence:
    """Read a file of kickstart records. If it has several, their times are summed, and the first failure is quoted."""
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
    if (printed := excerpt(chosen.get("stdout", ""))).quote and (printed.weight or 0) > max(words.weight or 0, PLAIN):
        words = printed
    seconds = sum(times) if times else None
    return replace(words, site=chosen.get("site"), kickstart_seconds=seconds, exit_code=code, exit_signal=signal)


def euryale_attempts(text: str) -> list[str]:
    """A .dbg file cut at each start of the PRE script."""
    return re.split(r"(?im)^(?=.*\bPRE: starting )", text)[1:]


def euryale(text: str) -> Evidence:
    sites = re.findall(r'(?i)chose site "?([^"\s]+)', text)
    # A line without a stamp is the script's own stderr.
    errors = re.findall(r"(?im)^(?:\d\S* \[\d+\] (.*(?:problem:|error:|out of site candidates).*)|([A-Z].*))", text)
    return replace(excerpt("\n".join(a or b for a, b in errors)), site=sites[-1] if sites else None)


def script_runs(text: str, node: str, script: str) -> list[str]:
    """What each run of a node's script wrote to its DEBUG file."""
    pieces = re.split(r"(?m)^\*\*\* Node=(\S+) Type=(\w+) .*\n", text)
    runs = zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
    return [output for name, kind, output in runs if name == node and kind.lower() == script]


def read(role: str, text: str) -> Evidence:
    if role == "kickstart":
        return kickstart(text)
    return euryale(text) if role == "euryale" else excerpt(text)
