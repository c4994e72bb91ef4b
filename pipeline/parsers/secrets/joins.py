"""The ways in which a name and its value are joined."""

import re
from typing import NamedTuple

from . import values
from .rule import JUDGED_CHARS, Span, regex, text_before
from .values import BLANK_HINT, GAP, QUOTE, QUOTE_HINT, Value

_JOINS = {
    # <property name="password" value="x"/>; Kubernetes' `name: DB_PASSWORD` and `value: x`
    "field": rf"{QUOTE}?,?\s{{0,40}}{QUOTE}?(?<!\w)(?i:value){QUOTE}? ?[=:] ?",
    # <password>x</password>; a ClassAd's <a n="Password"><s>x</s></a>; <name>password</name><value>x</value>
    "element": r"""(?:["']?>(?:<!\[CDATA\[)?|</name>\s{0,40}<value>)"""
    r"""(?=[^<>]++(?:</|(?<=\]\])>)|(?<=">)<[sirelb][ >])""",
    # password=x, :token => 'x', env["SECRET"] = "x", token := "x", password: str = "x"
    "equals": rf"{QUOTE}?\]?[ \t]*+(?:(?:: ?str|:? ?[Ss]tring) =|[:?+]=|=>|(?<= )-> |<- |=(?![=~]|[?!]=))[ \t]*+",
    "key": rf"{QUOTE}[ \t]*+:[ \t]*+",  # "api_key": "x"
    "colon": r"(?: for [\w.@'-]{1,60})?[ \t]*+:(?!:|//|\d+:)[ \t]*+",  # password: x; Password for ann: x
    "gap": rf"{GAP}(?:is:? ++)?",  # --password x; ['--api-key', 'x']; setenv DB_PASS x; the password is x
}
JOIN = "(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _JOINS.items()) + ")"
_SETTER = r"(?:[Ss]etenv|putenv|define|setProperty|ENV|configure set|config set)"
_SETS = regex(rf"\b{_SETTER}(?: +|\({QUOTE})\Z")
_NAME_BACKWARDS = regex(r"(?:(?i:yek (?=ipa|terces|ssecca|etavirp|esnecil))|[\w.-](?!\\))*")  # also "API key"
_NEXT_ARGUMENT = regex(r"--?[A-Za-z][\w-]*(?:=.*)?|[|>&].*|2>.*")
_ELEMENT = regex(r"<s>(?P<text>[^<]*+)|(?P<other><[irelb][ >](?:(?!</?a[ >]).)*+)|(?P<bare>(?:(?!\]\]>)[^<>])++)")


def hint(name: str) -> str:
    """For RE2. Blanks alone are too common, so they count only after a flag or a command such as `setenv`."""
    sign = r"[=:>]|[?+]=|-?&gt;|->|<-|&lt;|</name|[Ss]tring =|(?i:value)"
    return (
        rf"{name}(?:(?:{QUOTE_HINT}|\]|,|{BLANK_HINT})*(?:{sign})|{QUOTE_HINT}+,)"
        rf"|(?:-|{_SETTER} +)[\w.:/-]*{name}{QUOTE_HINT}*{BLANK_HINT}"
    )


class Pair(NamedTuple):
    before: str  # the text before the name
    name: str
    join: str  # a key of _JOINS; or "flag" for a gap after a flag or a command such as `setenv`
    value: Value
    found: re.Match[str]

    @property
    def line(self) -> str:
        return self.before.rpartition("\n")[2]

    def span(self) -> Span:
        if self.join == "element":
            return Span(self.value.start, self.value.end, "" if self.value.is_quoted else "<s>***</s>")
        return values.whole(self.found, self.value, self.before.endswith("'") and "'" not in self.found[0])


def name_at(found: re.Match[str], text: str) -> tuple[str, str]:
    """The text before the name that ends where a match of JOIN begins, and that name."""
    before = text_before(text, found.start(found.lastgroup or 0))
    backwards = _NAME_BACKWARDS.match(before[::-1])
    cut = len(before) - (backwards.end() if backwards else 0)
    return before[:cut], before[cut:]


def pair_at(found: re.Match[str], text: str) -> Pair | None:
    """The name and the value around a match of JOIN, unless what follows is no value."""
    (before, name), join = name_at(found, text), found.lastgroup or ""
    value = values.value_at(found, text)
    if join == "element":
        is_tag = re.search(r"""<(?:\w+:)?\Z|<name>\Z|\b(?:n|name|key)=["']\Z""", before)
        if not is_tag or not (element := _ELEMENT.match(text, found.end())):
            return None
        written = re.sub(r"<[^>]*>", "", element[0][:JUDGED_CHARS])
        value = Value(*element.span(element.lastgroup or 0), written, element.lastgroup != "other")
    if not value or (join == "gap" and _NEXT_ARGUMENT.fullmatch(value.written)):
        return None
    is_flag = join == "gap" and (name.startswith("-") or _SETS.search(before))
    return Pair(before, name, "flag" if is_flag else join, value, found)
