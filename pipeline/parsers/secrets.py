"""What is never stored: secret attributes, and secrets inside any text.

For speed, Arrow's regex engine (RE2) first searches all text for HINT, a cheap pattern that every secret matches. Only
the few texts that match are then searched in Python, by the rules of `secret_patterns`.
"""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .masks import Masks
from .secret_patterns import RULES, Rule, Span
from .text import between, line_offsets, matches, patch

MASK = "***"

SECRET_ATTRIBUTES = (
    r"(?:Child|Paired|Preempting|Extra)?ClaimIds?",
    "ClaimIdList",
    "Capability",
    "TransferKey",
    r"_condor_priv\w*",
    r"(?:\w+_|Orig)?Environment",
    r"(?:SUBMIT_|Orig_?)?Env",
    r"EC2UserData",
)
# Cheap to search for, and present wherever one of RULES finds a secret.
HINT = "|".join(dict.fromkeys(rule.hint for rule in RULES))

# A string inside a text: an ad's value, where only a quote is escaped; any other in double quotes; or an XML ad's.
_STRING = re.compile(
    r'(?<== )"((?:[^"\n]|(?<=\\)")*+)"$|(?<![^\s=:,(\[{>])b?"((?:[^"\\\n]|\\.|"")*+)"(?![\w$*])|<[se]>([^<]*+)</[se]>',
    re.MULTILINE,
)
_JUST_A_NAME = re.compile(r"(?:[\w./-]{1,80}+ ){0,2}[\w./-]{0,80}\w")
_STRING_ESCAPE = re.compile(r'\\u[0-9a-fA-F]{4}|\\["/nrt]|\\\\(?!")|""')
_XML_ESCAPE = re.compile(r"&(?:quot|apos|amp|lt|gt|#3[49]|#10);")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_JSON_NUMBER = re.compile(r"-?\d[\d.eE+-]*")
_STRING_DEPTH = 4
_PASSES = 4
_SHORT_TEXT_BYTES = 1000
_LONG_TEXT_CHARS = 65536
_NEARBY_LINES = 300  # more than a private key has

_FIRST_ASSIGNMENT = re.compile(r"^(?P<before>[^\n=]*+)=(?![=]|[?!]=)[ \t]*", re.MULTILINE)
# A backslash continues a line, though never onto the "..." that ends an event.
_CONTINUED_LINE = re.compile(r"(?:.*\\\n(?!\.\.\.$))*+.*", re.MULTILINE)
_VARS_LINE = re.compile(r"(?i)[ \t]*VARS[ \t]")
_VARS_VALUE = re.compile(r'(?<!\w)(?P<name>\w++)[ \t]*+=[ \t]*+(?:"(?P<quoted>(?:[^"\\]|\\[\s\S])*+)"|(?P<bare>.+))')
_JSON_LINE = re.compile(r'\s*[\[{,\s]*"\w+"\s*:')
_REST_OF_JSON_STRING = re.compile(r'(?:[^"\\\n]|\\.)*+')


def attribute_pattern(also: tuple[str, ...]) -> str:
    """A regex for the names of attributes to drop: the secret ones, and those in `also`, where * is a wildcard."""
    extra = (re.escape(name).replace(r"\*", r"\w*") for name in also)
    return "(?i:" + "|".join((*SECRET_ATTRIBUTES, *extra)) + ")"


def _unescaped(escape: str) -> str:
    if escape.startswith("&"):
        return html.unescape(escape)
    return chr(int(escape[2:], 16)) if escape.startswith("\\u") else _CONTROLS.get(escape[1], escape[1])


def _spans_in_string(body: str, escape: re.Pattern[str], rules: Sequence[Rule], depth: int) -> Iterator[Span]:
    """Find the secrets in a quoted string after undoing its escapes. The spans refer to the string as written."""
    places: list[int] = []  # where each escape is in the unescaped text
    shifts = [0]  # how many characters unescaping had removed before each escape, and in all

    def unescape(found: re.Match[str]) -> str:
        places.append(found.start() - shifts[-1])
        shifts.append(shifts[-1] + len(found[0]) - 1)
        return _unescaped(found[0])

    for start, end in _spans(escape.sub(unescape, body), rules, depth):
        yield Span(start + shifts[bisect_left(places, start)], end + shifts[bisect_left(places, end)])


def _spans(text: str, rules: Sequence[Rule], depth: int = 0) -> list[Span]:
    """Where the secrets are. Each string is searched alone, so no mask crosses its end or cuts an escape."""
    spans: list[Span] = []

    def search_and_hide(string: re.Match[str]) -> str:
        start, end = string.span(string.lastindex or 0)
        is_xml = string[0].startswith("<")
        if not is_xml and _JUST_A_NAME.fullmatch(text, start, end):
            return string[0]
        inside = _spans_in_string(text[start:end], _XML_ESCAPE if is_xml else _STRING_ESCAPE, rules, depth + 1)
        spans.extend(Span(start + span.start, start + span.end) for span in inside)
        return text[string.start() : start] + "x" * (end - start) + text[end : string.end()]

    outside = _STRING.sub(search_and_hide, text) if depth < _STRING_DEPTH else text
    for rule in rules:
        at = 0
        while found := rule.pattern.search(outside, at):
            span = rule.pick(found, text)
            at = max(found.end(), span.end) if span else found.end()
            spans += [span] if span else []
    return spans


def _replace_spans(text: str, spans: list[Span]) -> str:
    """Replace each span with MASK. Line breaks and indentation are kept, so that line numbers do not change."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    pieces, done = [], 0
    for start, end in merged:
        needs_quotes = _JSON_NUMBER.fullmatch(text, start, end) and text[max(start - 9, 0) : start].rstrip().endswith(
            '":'
        )
        pieces += [text[done:start], f'"{MASK}"' if needs_quotes else re.sub(r"\S.*", MASK, text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])


def _mask_secrets(text: str, rules: Sequence[Rule]) -> str:
    """A mask can change how the text around it reads, so this repeats until nothing changes."""
    for _ in range(_PASSES):
        text, before = _replace_spans(text, _spans(text, rules)), text
        if text == before:
            break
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


def mask_column(texts: pa.StringArray, among: np.ndarray | None = None) -> pa.StringArray:
    """Mask the secrets in each text, or only in those at the indices `among`. Returns `texts` itself if it has none."""
    suspects = np.flatnonzero(matches(texts, HINT)) if among is None else among[matches(texts.take(among), HINT)]
    if not len(suspects):
        return texts
    taken = texts.take(suspects)
    has_hints = np.column_stack([matches(taken, rule.hint) for rule in RULES]).tolist()
    masked = [
        _change_near_hint(HINT, partial(_mask_secrets, rules=list(compress(RULES, has_hint))), text)
        for text, has_hint in zip(taken.to_pylist(), has_hints, strict=True)
    ]
    column = pa.array(masked, pa.string())
    return texts if column.equals(taken) else patch(texts, suspects, column)


def _mask_one(column: pa.StringArray) -> pa.StringArray:
    """`mask_column` for a single text. A short one is first searched in Python, as Arrow compiles HINT at each call."""
    is_clean = column.nbytes < _SHORT_TEXT_BYTES and not re.search(HINT, column[0].as_py(), re.ASCII)
    return column if is_clean else mask_column(column)


def mask(text: str) -> str:
    return str(_mask_one(pa.array([text], pa.string()))[0].as_py())


def _is_plain_word(name: str, value: str) -> bool:
    """`env="prod"` sets no variable, so it is not a job's environment."""
    return name.lower() in ("env", "environment") and "=" not in value


def _mask_macro(found: re.Match[str], is_secret: re.Pattern[str]) -> str:
    value = found["bare"] or found["quoted"]
    if not is_secret.search(found["name"][-256:]) or _is_plain_word(found["name"], value):
        return found[0]
    return f'{found[0].partition("=")[0]}="{MASK}"'


def _mask_assignments(text: str, names: str) -> str:
    """Mask `names` in lines of `name = value`, as in an ad or a submit file, and in a DAG's VARS lines."""
    is_secret = re.compile(rf"(?:^|[\s+.])({names})[ \t]*$")
    pieces, done, at = [], 0, 0
    while found := _FIRST_ASSIGNMENT.search(text, at):
        before, at = found["before"], found.end()
        name = is_secret.search(before[-256:])
        if not name and not _VARS_LINE.match(before):
            continue
        in_json = _JSON_LINE.match(before[:256])
        rest = (_REST_OF_JSON_STRING if in_json else _CONTINUED_LINE).match(text, at)
        value = rest[0].partition("</s>")[0] if rest else ""
        start, at = at, at + len(value)
        if _VARS_LINE.match(before):
            start = found.start()
            masked = _VARS_VALUE.sub(partial(_mask_macro, is_secret=is_secret), text[start:at])
        elif name and " " in before.strip() and _is_plain_word(name[1], value):
            continue
        else:
            masked = MASK if in_json else f'"{MASK}"' + "\n" * value.count("\n")
        pieces += [text[done:start], masked]
        done = at
    return "".join([*pieces, text[done:]])


def mask_attributes(texts: pa.StringArray, names: str) -> pa.StringArray:
    """Mask the attributes that `names` matches wherever a text embeds an ad, in `-long` form, XML or JSON."""
    hint = rf'(?:^|[\s+."]){names}(?:[ \t]*=|"[:>])'
    suspects = np.flatnonzero(matches(texts, hint))
    if not len(suspects):
        return texts
    change = partial(_mask_assignments, names=names)
    masked = pa.array([_change_near_hint(hint, change, text) for text in texts.take(suspects).to_pylist()], pa.string())
    for pattern in (rf'(<a n="{names}"><s>)[^<]*', rf'("{names}": *")(?:[^"\\]|\\.)*'):
        masked = pc.replace_substring_regex(masked, pattern, rf"\1{MASK}")
    return patch(texts, suspects, masked)


def mask_file(text: str, masks: Masks = Masks()) -> str:  # noqa: B008
    """Mask the secrets, and the attributes in `masks.drop`, in a submit file, a DAG, a log or a job's output."""
    names = attribute_pattern(masks.drop)
    column = mask_attributes(pa.array([text], pa.string()), names)
    column = pc.replace_substring_regex(column, r"(?im)^([ \t]*ENV[ \t]+SET[ \t]).*$", rf"\1{MASK}")
    masked = _mask_one(column)
    # An attribute is known by the first "=" on its line, and a mask may have covered an earlier one.
    return str((column if masked is column else mask_attributes(masked, names))[0].as_py())
