"""Cut history files and `-long` output into ads, leaving out their secrets.

A banner is the line that begins with *** and ends each ad of a history file.
"""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import limits, secrets
from ..masks import Masks
from ..records import Records
from ..scanner.lines import Lines, RecordLines, scan, scan_records
from ..text import Problem, mask_of, matches, offsets_of, patch
from . import lines as ad_lines
from .lines import BANNER, AdLines

HISTORY_END = re.compile(rb"\n[^\w\n]{0,4}\*\*\*(?: [^\n]*=[^\n]*|[ \r]*)\n")
LONG_END = re.compile(rb"\n[ \t\r]*\n")
TORN = "*** TORN\n"  # closes a record whose own banner never came

_NAME = r"^(?:[a-z_][\w.]*|\*\*\*|\n)$"
_BANNER = r"^\*\*\*(?: .*=|\s*$)"
_UNTIDY = re.compile(r"(?:\\x..|[^\w#*])*(?:([A-Za-z_][\w.]*)[ \t]*=(?!=)[ \t]*(.*)|(\*\*\*.*))", re.ASCII)
_DECORATION = re.compile(r"\s*(?:-- (?:Schedd|Submitter|Quill)|$)")


def _tidy(line: str) -> str:
    """Rewrite an attribute or banner that has stray bytes or odd spacing into the form that HTCondor writes."""
    if found := _UNTIDY.match(line):
        return f"{found[3]}\n" if found[3] else f"{found[1]} = {found[2]}\n"
    return "\n" if _DECORATION.match(line) else line


def _is_dropped(parsed: AdLines, masks: Masks) -> np.ndarray:
    return parsed.having(matches(parsed.names, f"^{secrets.attribute_pattern(masks)}$"))


def _mask(lines: pa.StringArray, among: np.ndarray, masks: Masks) -> pa.StringArray:
    """`drop` names attributes of the ad, which are left out whole, and not words inside other attributes."""
    return secrets.mask_ads(lines, masks._replace(drop=()), np.flatnonzero(among))


def _parse(lines: pa.StringArray, masks: Masks) -> AdLines:
    """Tidy, mask and parse distinct lines."""
    parsed = ad_lines.parse(lines)
    odd = np.flatnonzero(parsed.having(~matches(parsed.names, _NAME)))
    tidied = pa.array([_tidy(line) for line in parsed.distinct.take(odd).to_pylist()], pa.string())
    distinct = patch(parsed.distinct, odd, tidied)
    distinct = _mask(distinct, ~_is_dropped(parsed, masks), masks)
    return parsed if distinct is parsed.distinct else ad_lines.parse(distinct)


def _starts_of_merged_ads(lines: Lines, parsed: AdLines, ends: np.ndarray) -> list[int]:
    """The lines at which a second job's ad begins inside one record, because the end of the first was never written."""
    id_lines = lines.where(parsed.having(mask_of(pc.equal(parsed.names, "globaljobid"))))
    records = np.searchsorted(ends, id_lines)
    ids = parsed.distinct.take(lines.ids[id_lines])
    cuts: list[int] = []
    for clash in np.flatnonzero((records[1:] == records[:-1]) & mask_of(pc.not_equal(ids[1:], ids[:-1]))):
        first = max(ends[records[clash] - 1] + 1 if records[clash] else 0, cuts[-1] if cuts else 0)
        own_id, next_id = id_lines[clash] - first, id_lines[clash + 1] - first
        name_ids = parsed.name_ids[lines.ids[first : first + next_id + 1]]
        names = parsed.names.take(name_ids).to_pylist()
        # Newer HTCondor sorts attributes, so the second ad begins where the order restarts. Otherwise it begins at the
        # first attribute that is repeated.
        restarts = [at for at, pair in enumerate(pairwise(names), 1) if pair[1] < pair[0] and at > own_id]
        before = set(names[: own_id + 1])
        repeats = [at for at in range(own_id + 1, next_id + 1) if names[at] in before]
        cuts.append(first + (restarts if len(restarts) == 1 else repeats)[0])
    return cuts


def split(data: bytes, masks: Masks, has_banners: bool = False) -> Records:
    """Cut `data`, which ends where a record does, into ads. Each ad keeps its banner as its last line."""
    lines = scan(data)
    parsed = _parse(lines.decoded(), masks)
    distinct, positions = parsed.distinct, lines.offsets

    is_blank = parsed.having(mask_of(pc.equal(parsed.names, "\n")))
    is_banner = parsed.having(mask_of(pc.equal(parsed.names, BANNER)))
    is_banner[is_banner] = matches(distinct.filter(is_banner), _BANNER)
    is_attribute = parsed.having(matches(parsed.names, r"^[a-z_][\w.]*$"))
    is_long = np.diff(offsets_of(distinct)) > limits.LINE_BYTES
    is_secret = _is_dropped(parsed, masks)

    problems: list[Problem] = []
    junk = lines.where(~(is_attribute | is_banner | is_blank) | is_long)
    for line in junk[np.diff(junk, prepend=-2) > 1]:
        # What follows "=" could be a secret whose name was damaged.
        quoted = distinct[lines.ids[line]].as_py()[:200].partition("=")[0].strip()
        why = f"line over the limit of {limits.LINE_BYTES} bytes" if is_long[lines.ids[line]] else None
        problems.append(Problem(int(positions[line]), f"{why or 'not an attribute'}: {quoted}"))

    is_value = is_attribute & ~is_secret & ~is_long
    others = lines.where(~is_value)
    ends = others[(is_banner if has_banners else is_banner | is_blank)[lines.ids[others]]]
    cuts = _starts_of_merged_ads(lines, parsed, ends)
    firsts = np.unique(np.concatenate([[0], ends + 1, cuts, [len(lines.ids)]]).astype(np.int64))

    kept = pc.if_else(is_value | is_banner, distinct, "")
    texts = lines.records(firsts, kept)
    has_values = np.diff(firsts) > np.diff(np.searchsorted(others, firsts))
    if has_values.all() and not cuts:
        return Records(positions[firsts[:-1]], texts, problems, RecordLines(lines.ids, kept, firsts))

    if has_banners and cuts:
        torn = np.searchsorted(firsts, cuts) - 1
        texts = patch(texts, torn, pc.binary_join_element_wise(texts.take(torn), TORN, ""))
        problems += [Problem(int(positions[firsts[at]]), "ad cut short: its banner is missing") for at in torn]
    return Records(positions[firsts[:-1]][has_values], texts.filter(has_values), problems)


def mask_again(texts: pa.StringArray, masks: Masks) -> pa.StringArray:
    """Apply today's masks, and `drop`, to ads that are already in the lake."""
    lines, firsts = scan_records(texts)
    is_value = ~_is_dropped(ad_lines.parse(lines.distinct), masks)
    # Earlier releases masked a number without quotes, which HTCondor cannot parse.
    distinct = pc.replace_substring_regex(lines.distinct, r"^([\w.]+ = )\*\*\*\n", '\\1"***"\n')
    return lines.records(firsts, pc.if_else(is_value, _mask(distinct, is_value, masks), ""))
