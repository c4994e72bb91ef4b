"""The table of file formats: how each is recognised, where its records end, and how they are cut out."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from . import converted_ads, markup, recognise, userprio
from .ads import bracketed
from .ads import records as ad_records
from .adstash import answers, documents
from .events import records as event_records
from .masks import Masks
from .recognise import Head
from .records import Records

DAGMAN = "dagman"  # not a key of FORMATS, because a dagman.out is read together with its whole run directory

# A closing line that lacks only its newline, which an editor may have dropped.
_LAST_LINE = re.compile(rb"\n(?:\.\.\.|</c>|\}|\*\*\* .*CompletionDate = (?:\d{10}|0|-1)|\*\*\* .*Time ?= ?\d{10})\Z")
# A closing line; or in JSON without line breaks, a brace before the next line or the next hit of a search.
_CONVERTED_END = re.compile(rb'\n(?:</c>|\}|\]|,)|\}(?=\r?\n\{|,\s*\{\s*"_index")')


class Refused(ValueError):
    """A file may hold HTCondor's records, but in a form that cannot be read. The message says what to do."""


@dataclass(frozen=True)
class Format:
    name: str  # stored in the lake, so it never changes
    fits: Callable[[Head], bool]
    split: Callable[[bytes, Masks], Records]  # cuts bytes into records, without their secrets
    end: re.Pattern[bytes]  # what closes a record
    begun: re.Pattern[bytes]  # what shows that a record has begun
    # For formats in which records nest, so that `end` is only a hint: finds the byte range of each record.
    spans: markup.Spans | None = None
    table: Literal["ads", "events"] = "ads"
    kind: str = "ads"  # as source_files shows it
    is_log: bool = False  # the file only grows, whereas saved output of condor_q and the like is overwritten
    needs_end: bool = True  # false where the end of the file also ends a record

    def complete(self, data: bytes) -> int:
        """How many bytes of `data` are finished records."""
        if self.spans:
            return max((span.stop for span in self.spans(data)), default=0)
        for start in (max(0, len(data) - 512), max(0, len(data) - 65536), 0):
            if ends := [found.end() for found in self.end.finditer(data, start)]:
                return ends[-1]
        return 0

    def first_end(self, data: bytes) -> int:
        """The offset just after the first record that ends in `data`; 0 if none does."""
        return found.end() if (found := self.end.search(data)) else 0

    def closing(self, rest: bytes) -> bytes | None:
        """The bytes to append to `rest`, the tail of a file, to make it a finished record.

        None if the record really is unfinished, and must wait until more is written.
        """
        if not self.needs_end:
            return b"\n\n" if rest.strip() else None
        return b"\n" if not self.spans and _LAST_LINE.search(rest[-1024:]) else None


def _converted(
    name: str, fits: Callable[[Head], bool], spans: markup.Spans, read: converted_ads.Read, begun: bytes
) -> Format:
    """Ads in another syntax than `-long`, which is the one that the lake stores."""
    return Format(name, fits, partial(converted_ads.split, spans, read), _CONVERTED_END, re.compile(begun), spans)


_ATTRIBUTE = re.compile(rb"\w *=")

# A file is of the first format that fits it.
FORMATS = {
    entry.name: entry
    for entry in (
        Format(
            "events",
            recognise.is_event_log,
            event_records.split,
            event_records.END,
            re.compile(rb"(?m)^\d{3} \(|<c>|\{"),
            table="events",
            kind="event_log",
            is_log=True,
        ),
        _converted("xml", recognise.is_xml, markup.xml_spans, markup.read, rb"<c>"),
        _converted("json", recognise.is_json, answers.spans, documents.read, rb"\{(?!\s*\})"),
        _converted("bracketed", recognise.is_bracketed, bracketed.spans, bracketed.read, rb"\["),
        Format(
            "history",
            recognise.is_history,
            partial(ad_records.split, has_banners=True),
            ad_records.HISTORY_END,
            _ATTRIBUTE,
            kind="history",
            is_log=True,
        ),
        Format(
            "userprio", recognise.is_flat_userprio, userprio.split, ad_records.LONG_END, _ATTRIBUTE, needs_end=False
        ),
        Format("long", recognise.is_long, ad_records.split, ad_records.LONG_END, _ATTRIBUTE, needs_end=False),
    )
}

REFUSED = {
    recognise.is_archive: "an archive, whose files are not read; unpack it into a source folder",
    recognise.is_autoformat: "output of -af:l, which does not quote strings; save it with -long, -json or -af:lrng",
}


def name_of(head: Head) -> str | None:
    """A key of FORMATS, or DAGMAN; None for an unrelated file. Raises Refused."""
    if recognise.is_dagman_out(head):
        return DAGMAN
    if reason := next((reason for fits, reason in REFUSED.items() if fits(head)), None):
        raise Refused(reason)
    return next((entry.name for entry in FORMATS.values() if entry.fits(head)), None)
