"""Apply the rules to text.

For speed, Arrow's regex engine (RE2) first searches all text for the rules' hints, cheap patterns that every secret
matches. Only the few texts that match are then searched in Python.
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..masks import Masks
from ..text import between, line_offsets, matches, patch
from . import ad_syntax, attributes, commands, named, shapes
from .rule import MASK, Rule, Span

# A string inside a text: an ad's value, where only a quote is escaped; any other in double quotes; or an XML ad's.
_STRING = re.compile(
    r'(?<== )"((?:[^"\n]|(?<=\\)"(?!$))*+)"$'
    r'|(?<![^\s=:,(\[{>])b?"((?:[^"\\\n]|\\.|"")*+)"(?![\w$*])|<[se]>([^<]*+)</[se]>',
    re.MULTILINE,
)
_JUST_A_NAME = re.compile(r"(?:[\w./-]{1,80}+ ){0,2}[\w./-]{0,80}\w")
_STRING_ESCAPE = re.compile(r'\\u[0-9a-fA-F]{4}|\\["/nrt]|\\\\(?!")|""')
_XML_ESCAPE = re.compile(r"&(?:quot|apos|amp|lt|gt|#3[49]|#10);")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_STRING_DEPTH = 4
_PASSES = 4
_SHORT_TEXT_CHARS = 1000
_LONG_TEXT_CHARS = 65536
_NEARBY_LINES = 300  # more than a private key has
_NO_SETTINGS = Masks()


class Rules(NamedTuple):
    masking: Sequence[Rule]
    keeping: Sequence[Rule] = ()


@cache
def rules_of(masks: Masks) -> Rules:
    by_name = [*attributes.rules("htcondor", masks), *attributes.rules("drop", masks), *attributes.rules("mask", masks)]
    return Rules([*shapes.RULES, named.RULE, *commands.RULES, *by_name], attributes.rules("keep", masks))


@cache
def hint(masks: Masks) -> str:
    """An RE2 pattern that matches every text in which something is to be masked, and few others."""
    return "|".join(dict.fromkeys(rule.hint for rule in rules_of(masks).masking))


def _unescaped(escape: str) -> str:
    if escape.startswith("&"):
        return html.unescape(escape)
    return chr(int(escape[2:], 16)) if escape.startswith("\\u") else _CONTROLS.get(escape[1], escape[1])


def _spans_in_string(body: str, escape: re.Pattern[str], rules: Rules, depth: int) -> Iterator[Span]:
    """Find the secrets in a quoted string after undoing its escapes. The spans refer to the string as written."""
    places: list[int] = []  # where each escape is in the unescaped text
    shifts = [0]  # how many characters unescaping had removed before each escape, and in all

    def unescape(found: re.Match[str]) -> str:
        places.append(found.start() - shifts[-1])
        shifts.append(shifts[-1] + len(found[0]) - 1)
        return _unescaped(found[0])

    for span in _spans(escape.sub(unescape, body), rules, depth):
        start, end = (at + shifts[bisect_left(places, at)] for at in (span.start, span.end))
        yield Span(start, end, is_certain=span.is_certain)  # a quoted mask would end the string


def _picked(rules: Sequence[Rule], outside: str, text: str, is_string: bool) -> Iterator[Span]:
    for rule in rules:
        at = 0
        while (rule.holds_in_strings or not is_string) and (found := rule.pattern.search(outside, at)):
            span = rule.pick(found, text)
            at = max(found.end(), span.end) if span else found.end()
            yield from [span] if span else []


def _merged(spans: Iterable[Span]) -> list[Span]:
    """Overlapping spans as one. Of those that begin together, the longest says what is written."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, not span.literal)):
        if merged and span.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _spans(text: str, rules: Rules, depth: int = 0) -> list[Span]:
    """Where the secrets are. Each string is searched alone, so no mask crosses its end or cuts an escape."""
    spans: list[Span] = []

    def search_and_hide(string: re.Match[str]) -> str:
        start, end = string.span(string.lastindex or 0)
        is_xml = string[0].startswith("<")
        if not is_xml and _JUST_A_NAME.fullmatch(text, start, end):
            return string[0]
        inside = _spans_in_string(text[start:end], _XML_ESCAPE if is_xml else _STRING_ESCAPE, rules, depth + 1)
        spans.extend(span._replace(start=start + span.start, end=start + span.end) for span in inside)
        return text[string.start() : start] + "x" * (end - start) + text[end : string.end()]

    outside = _STRING.sub(search_and_hide, text) if depth < _STRING_DEPTH else text
    spans += _picked(rules.masking, outside, text, depth > 0)
    kept = _merged(_picked(rules.keeping, outside, text, depth > 0)) if spans else []

    def is_kept(span: Span) -> bool:
        last = bisect_right(kept, span.start, key=lambda value: value.start) - 1
        return last >= 0 and span.start < kept[last].end and not span.is_certain

    return [span for span in spans if not is_kept(span)]


def _replace_spans(text: str, spans: list[Span]) -> str:
    """Line breaks are kept, so that line numbers do not change."""
    pieces, done = [], 0
    for start, end, literal, _ in _merged(spans):
        secret = text[start:end]
        pieces += [text[done:start], literal + "\n" * secret.count("\n") if literal else re.sub(r"\S.*", MASK, secret)]
        done = end
    return "".join([*pieces, text[done:]])


def _mask_secrets(rules: Rules, attribute: re.Pattern[str], text: str) -> str:
    """A mask can change how the text around it reads, so this repeats until nothing changes."""
    for _ in range(_PASSES):
        text, before = _replace_spans(text, _spans(text, rules)), text
        if text == before:
            break
        text = ad_syntax.keep_valid(before, text, attribute)
    return text


def _change_near_hint(hint: str, change: Callable[[str], str], text: str) -> str:
    """Apply `change` to the text. In a long text, such as a large DAG, only to the lines near a match of `hint`."""
    if len(text) < _LONG_TEXT_CHARS:
        return change(text)
    data = text.encode()
    offsets = np.append(line_offsets(data), len(data))
    # Each line is searched with the next, since a name and its value may be on two.
    pairs = (matches(between(data, np.append(offsets[first::2], len(data))), hint) for first in (0, 1))
    hits = np.sort(np.concatenate([2 * np.flatnonzero(is_hit) + first for first, is_hit in enumerate(pairs)]))
    pieces, done = [], 0
    for run in np.split(hits, np.flatnonzero(np.diff(hits) > 2 * _NEARBY_LINES) + 1) if len(hits) else ():
        start, end = offsets[np.clip([run[0] - _NEARBY_LINES, run[-1] + _NEARBY_LINES], 0, len(offsets) - 1)]
        pieces += [data[done:start].decode(), change(data[start:end].decode())]
        done = end
    return "".join([*pieces, data[done:].decode()])


def _mask_column(
    texts: pa.StringArray, masks: Masks, attribute: re.Pattern[str], among: np.ndarray | None = None
) -> pa.StringArray:
    anywhere, rules = hint(masks), rules_of(masks)
    is_suspect = matches(texts if among is None else texts.take(among), anywhere)
    suspects = np.flatnonzero(is_suspect) if among is None else among[is_suspect]
    if not len(suspects):
        return texts
    taken = texts.take(suspects)
    has_hint = {own: matches(taken, own) for own in {rule.hint for rule in rules.masking}}
    has_hints = np.column_stack([has_hint[rule.hint] for rule in rules.masking]).tolist()
    masked = []
    for text, is_needed in zip(taken.to_pylist(), has_hints, strict=True):
        needed = rules._replace(masking=list(compress(rules.masking, is_needed)))
        masked.append(_change_near_hint(anywhere, partial(_mask_secrets, needed, attribute), text))
    column = pa.array(masked, pa.string())
    return texts if column.equals(taken) else patch(texts, suspects, column)


def mask_ads(texts: pa.StringArray, masks: Masks, among: np.ndarray | None = None) -> pa.StringArray:
    """Mask lines of ads, or events, which may hold ads; only those at the indices `among`, if that is given.

    Returns `texts` itself if nothing is masked.
    """
    return _mask_column(texts, masks, ad_syntax.ANY_ATTRIBUTE, among)


def mask(text: str, masks: Masks = _NO_SETTINGS) -> str:
    """Mask a message, a submit file, a DAG, a log or a job's output."""
    # Arrow compiles the hint at each call, so Python is faster for a short text.
    if len(text) < _SHORT_TEXT_CHARS and not re.search(hint(masks), text, re.ASCII):
        return text
    return str(_mask_column(pa.array([text], pa.string()), masks, ad_syntax.SUBMITTED_ATTRIBUTE)[0].as_py())


mask_file = mask
