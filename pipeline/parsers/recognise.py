"""Recognise a file's format from its name and first bytes. `formats.py` says in which order the tests are tried."""

import re
from dataclasses import dataclass
from functools import cached_property

from . import rotations
from .adstash import answers, documents
from .text import decode

HEAD_BYTES = 128 * 1024

_DAGMAN = re.compile(r"(?im)^[^\n`]{0,80}\*\* \S+ \(CONDOR_DAGMAN\) STARTING UP")
_EVENT = re.compile(
    r"""(?m)^(?:\\x..)*\d{3} \([-\d.]+\) +[\d/-]+[ T]\d\d?:\d\d|<a n="EventTypeNumber">|"EventTypeNumber" *:"""
)
_IDENTITY = "ClusterId|GlobalJobId|JobStatus|MyType|Machine"
_JSON = re.compile(rf'(?i)"(?:{_IDENTITY})" *: *["\d]')
_XML = re.compile(rf'(?i)<a n="(?:{_IDENTITY})">')
_BRACKETED = re.compile(rf'(?i)[\[;]\s*(?:{_IDENTITY}) *= *(?:\d+|"[^"\n]*")\s*[;\]]')
_LONG = re.compile(
    r'(?im)^[ \t]*(?:(?:ClusterId|JobStatus) *= *\d+ *$|GlobalJobId *= *"'
    r'|MyType *= *"(?:Job|Machine|Slot|Sched|Accounting)|IsAccountingGroup *= |(?-i:Name = "slot\d|Machine = "))'
)
_ATTRIBUTE = re.compile(r"(?m)^[ \t]*[A-Za-z_]\w* *= ")
_BANNER = re.compile(r"(?im)^\*\*\* .*(?:Offset|ClusterId) *=|= .*\n\*\*\* *$")
_PROGRAM_OR_PROSE = re.compile(r"\.(?:py|ipynb|go|c|cpp|h|java|js|pl|pm|sh|md|rst|tex|html)$")
_HISTORY_NAME = re.compile(rf"(?i)(?:.*_)?history(?:{rotations.TIME_SUFFIX})?")

# `-af:l` labels its values as `-long` does, but writes strings without quotes, and all on one line unless asked not to.
_ALWAYS_STRINGS = "GlobalJobId|Owner|User|Cmd|Iwd|MyType|Machine|Name|State|(?:Last)?RemoteHost|HoldReason|JobBatchName"
_UNQUOTED = re.compile(rf'(?im)^(?:{_ALWAYS_STRINGS}) = (?!"|undefined *$|error *$|\w+\()\S')
_QUOTED = re.compile(r'(?m)^\w+ = "')
_LABELLED = re.compile(r"(?im)^(?:(?:ClusterId|JobStatus) = \d+|GlobalJobId = \S+#\d+|(?-i:Name = slot\d\S*))$")
_LABELLED_ROW = re.compile(r"(?im)^(?=\w+ = \S+[ \t]\w+ = ).*\b(?:ClusterId = \d|JobStatus = \d|GlobalJobId = \S+#)")

_ARCHIVES = (b"PK\x03\x04", b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\x04\x22\x4d\x18", b"\x1f\x9d")  # lz4, compress
_ZIPPED_DOCUMENT = re.compile(r"(?i)\.(?:xlsx|docx|pptx|od[tsp]|jar|whl|egg|npz|pth?|keras)$")

# The first event of a global EventLog, in each of the three forms of a log.
_GLOBAL_HEADERS = (
    re.compile(rb"008 \([^\n]* Global JobLog: [^\n]*?id=(\S+) [^\n]*\n\.\.\.\r?\n"),
    re.compile(rb"(?s)(?:(?!</c>).){0,900}<s>Global JobLog: [^\n]*?id=(\S+) .*?</c>\r?\n"),
    re.compile(rb'\{[^}]{0,900}"Global JobLog: [^\n]*?id=(\S+) [^}]*\},?\r?\n'),
)


@dataclass(frozen=True)
class Head:
    """A file's name and its first HEAD_BYTES, unpacked."""

    data: bytes
    file_name: str

    @cached_property
    def name(self) -> str:
        return rotations.without_packing(self.file_name)

    @cached_property
    def text(self) -> str:
        """Empty for a file that is not lines of text, so that no format fits it."""
        is_binary = self.data.startswith((b"PAR1", b"\x7fELF")) or _has_archive_magic(self.data)
        has_only_cr = b"\r" in self.data.rstrip() and b"\n" not in self.data.rstrip()
        return "" if is_binary or has_only_cr else decode(self.data)

    @cached_property
    def start(self) -> str:
        """The text in which the first record must begin. It is short in source code and prose, which may quote one."""
        return self.text[: 200 if _PROGRAM_OR_PROSE.search(self.name) else 16384]


@dataclass(frozen=True)
class GlobalHeader:
    """The first event of a global EventLog. HTCondor rewrites it at each rotation, and only its id stays the same."""

    id: str
    length: int


def global_header(data: bytes) -> GlobalHeader | None:
    if b"Global JobLog:" not in data[:2048]:
        return None
    found = next(filter(None, (pattern.match(data) for pattern in _GLOBAL_HEADERS)), None)
    return GlobalHeader(decode(found[1]), found.end()) if found else None


def _has_archive_magic(data: bytes) -> bool:
    return data.startswith(_ARCHIVES) or data[257:262] == b"ustar"


def is_archive(head: Head) -> bool:
    return _has_archive_magic(head.data) and not _ZIPPED_DOCUMENT.search(head.name)


def is_dagman_out(head: Head) -> bool:
    if head.name.endswith(".dagman.out"):
        return bool(head.start.strip())
    return bool(_DAGMAN.search(head.start)) and not is_event_log(head)


def is_event_log(head: Head) -> bool:
    return bool(_EVENT.search(head.start))


def is_xml(head: Head) -> bool:
    return bool(re.search(r"(?m)^\s*(?:<classads>\s*)?<c>|\?>.*<c>", head.start) and _XML.search(head.text))


def is_json(head: Head) -> bool:
    opener = re.search(r'(?m)^[\s\[]*(\{)\s*"', head.start)
    if not opener or not _JSON.search(head.text):
        return False
    data, end = head.text[opener.start(1) :].encode(), 0
    for span in answers.spans(data):
        if span.start < (end := span.stop):
            return _is_ad(decode(data[span]))
    return bool(_JSON.search(decode(data[end:])))  # the first record does not end within the head


def _is_ad(record: str) -> bool:
    try:
        first = documents.read(record)
    except ValueError:
        return True
    # The first record must itself be an ad. Unrelated JSON may have one nested inside it, or mention its attributes.
    return any(re.fullmatch(_IDENTITY, name, re.IGNORECASE) for name in first)


def is_bracketed(head: Head) -> bool:
    return bool(re.search(r"(?m)^\{? ?\[\s*\w+ *= ", head.start) and _BRACKETED.search(head.text))


def _is_mostly_attributes(head: Head) -> bool:
    return 3 * len(_ATTRIBUTE.findall(head.text)) >= len(re.findall(r"(?m)^.", head.text))


def is_long(head: Head) -> bool:
    # A daemon's address file, such as .schedd_address, also has a few attributes on current HTCondor.
    is_address = re.match(r"<[^\n]+>\r?\n\$CondorVersion", head.start)
    return bool(_LONG.search(head.text)) and _is_mostly_attributes(head) and not is_address


def is_flat_userprio(head: Head) -> bool:
    return bool(re.search(r'(?im)^(?:AccountingGroup1 = "|AccumulatedUsage1 = \d)', head.start))


def is_history(head: Head) -> bool:
    # A history file whose first record is still being written has no banner yet.
    is_young = _HISTORY_NAME.fullmatch(head.name) and "\n\n" not in head.text
    return is_long(head) and bool(is_young or _BANNER.search(head.text))


def is_autoformat(head: Head) -> bool:
    """Output of `condor_q -af:l`, which looks like `-long` output but cannot be parsed as that."""
    if _QUOTED.search(head.text) or _BANNER.search(head.start):
        return False
    is_one_a_line = _LABELLED.search(head.start) and _UNQUOTED.search(head.text)
    return bool(is_one_a_line or _LABELLED_ROW.search(head.start.replace(", ", " "))) and _is_mostly_attributes(head)
