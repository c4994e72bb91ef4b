"""What a rule is: a pattern to search for, and a function that picks the secret from each match."""

import re
from collections.abc import Callable
from typing import NamedTuple

MASK = "***"
QUOTED_MASK = f'"{MASK}"'
JUDGED_CHARS = 200  # of a value, and of the text before its name


class Span(NamedTuple):
    start: int
    end: int
    # What to write where MASK alone would break the syntax around it, such as "***" for a number in JSON.
    literal: str = ""
    is_certain: bool = False  # so `attributes.keep` cannot spare it


class Rule(NamedTuple):
    hint: str  # a cheap RE2 pattern that matches wherever the rule finds a secret, however the text is escaped
    pattern: re.Pattern[str]
    # The pattern sees the text with the content of its strings blanked out; this also gets the text as it is.
    pick: Callable[[re.Match[str], str], Span | None]
    holds_in_strings: bool = True


def regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII | re.MULTILINE)


def text_before(text: str, at: int) -> str:
    return text[max(at - JUDGED_CHARS, 0) : at]


def line_before(text: str, at: int) -> str:
    return text_before(text, at).rpartition("\n")[2]
