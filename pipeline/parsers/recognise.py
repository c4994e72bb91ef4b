"""What a file holds, judged by its first bytes."""

import json
import re
from typing import Literal

from .text import decode

Format = Literal["events", "history", "long", "json", "xml", "dagman"]

HEAD_BYTES = 128 * 1024

_DAGMAN = re.compile(r"(?im)^[^\n`]{0,80}\*\* \S+ \(CONDOR_DAGMAN\) STARTING UP")
_EVENT = re.compile(
    r"""(?m)^(?:\\x..)*\d{3} \([-\d.]+\) +[\d/-]+[ T]\d\d?:\d\d|<a n="EventTypeNumber">|"EventTypeNumber" *:"""
)
_IDENTITY = "ClusterId|GlobalJobId|JobStatus|MyType|Machine"
_JSON = re.compile(rf'(?i)"(?:{_IDENTITY})" *: *["\d]')
_XML = re.compile(rf'(?i)<a n="(?:{_IDENTITY})">')
_LONG = re.compile(
    r'(?im)^[ \t]*(?:(?:ClusterId|JobStatus) *= *\d+ *$|GlobalJobId *= *"|MyType *= *"(?:Job|Machine|Slot|Sched)'
    r'|(?-i:Name = "slot\d|Machine = "))'
)
_ATTRIBUTE = re.compile(r"(?m)^[ \t]*[A-Za-z_]\w* *= ")
_BANNER = re.compile(r"(?im)^\*\*\* .*(?:Offset|ClusterId) *=|= .*\n\*\*\* *$")
_PROGRAM_OR_PROSE = re.compile(r"\.(?:py|ipynb|go|c|cpp|h|java|js|pl|pm|sh|md|rst|tex|html)$")
_HISTORY_NAME = re.compile(r"(?i)(?:.*_)?history(?:\.\d{8}T\d{6})?")
_GLOBAL_HEADER = re.compile(rb"008 \([^\n]* Global JobLog: [^\n]*?id=(\S+) [^\n]*\n\.\.\.\r?\n")


def _is_other_json(text: str, at: int) -> bool:
    """Whether the first object is no ad, and only holds one or speaks of one."""
    try:
        first = json.JSONDecoder().raw_decode(text, at)[0]
    except (ValueError, RecursionError):
        return False
    return not any(re.fullmatch(_IDENTITY, name, re.IGNORECASE) for name in first)


def recognise(head: bytes, name: str) -> Format | None:
    """None for an unrelated file. The name only decides what the content cannot."""
    if head.startswith((b"PAR1", b"\x7fELF", b"PK\x03\x04")) or head[257:262] == b"ustar":
        return None
    name = name.removesuffix(".gz")
    start = decode(head[:16384])
    if name.endswith(".dagman.out") and start.strip():
        return "dagman"
    if _PROGRAM_OR_PROSE.search(name):
        start = start[:200]  # a record further down is a quotation
    if _EVENT.search(start):
        return "events"
    if _DAGMAN.search(start):
        return "dagman"
    text = decode(head)
    if re.search(r"(?m)^\s*(?:<classads>\s*)?<c>|\?>.*<c>", start) and _XML.search(text):
        return "xml"
    if (opener := re.search(r'(?m)^[\s\[]*(\{)\s*"', start)) and _JSON.search(text):
        return None if _is_other_json(text, opener.start(1)) else "json"
    if not _LONG.search(text) or 3 * len(_ATTRIBUTE.findall(text)) < len(re.findall(r"(?m)^.", text)):
        return None
    # A history file whose first record is still being written has no banner yet.
    is_young = _HISTORY_NAME.fullmatch(name) and "\n\n" not in text
    return "history" if is_young or _BANNER.search(text) else "long"


def global_log_header(head: bytes) -> tuple[str, int] | None:
    """The id of a global EventLog file and the length of its header, which rotation rewrites in place."""
    header = _GLOBAL_HEADER.match(head)
    return (decode(header[1]), header.end()) if header else None
