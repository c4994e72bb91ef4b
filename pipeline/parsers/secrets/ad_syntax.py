"""Keep a masked ad one that HTCondor can parse."""

import re

from .rule import MASK, QUOTED_MASK, regex

# A string, in which a backslash escapes only a quote that does not end the line; or a plain value in a nested ad.
_LITERAL = regex(r'"(?:[^"\\]|\\"(?!\s*$)|\\)*+"|(?:(?<==)|(?<== ))[\w.*+-]++(?= ?[;\]])')
_PROSE = regex(r"\w(?<!\bis)(?<!\bisnt) +(?!is\b|isnt\b)\w")
ANY_ATTRIBUTE = regex(r"[ \t]*+[A-Za-z_][\w.]*+ = ")
SUBMITTED_ATTRIBUTE = regex(r"[ \t]*+(?:\+|(?i:my)\.)\w++[ \t]*+=[ \t]*+")


def _valid_line(line: str, masked: str, attribute: re.Pattern[str]) -> str:
    if line == masked or not (name := attribute.match(line)) or not masked.startswith(name[0]):
        return masked
    masked = _LITERAL.sub(lambda literal: QUOTED_MASK if literal[0] == MASK else literal[0], masked)
    before, after = (_LITERAL.sub('""', text[name.end() :]) for text in (line, masked))
    is_no_expression = _PROSE.search(re.sub(r"'[^']*+'", "", before))
    return masked if before == after or is_no_expression else name[0] + QUOTED_MASK


def keep_valid(text: str, masked: str, attribute: re.Pattern[str] = ANY_ATTRIBUTE) -> str:
    """Mend the lines of `masked` that set an attribute. If a mask broke the value, it all becomes "***"."""
    lines, masked_lines = text.split("\n"), masked.split("\n")
    if len(lines) != len(masked_lines) or text.lstrip().startswith("<c>"):  # in XML, such a line is part of a string
        return masked
    return "\n".join(_valid_line(*pair, attribute) for pair in zip(lines, masked_lines, strict=True))
