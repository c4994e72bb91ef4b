"""Values that are masked or kept for their name alone: HTCondor's secret attributes, and the names in the settings."""

import re
from functools import partial
from typing import Literal

from ..masks import Masks
from . import joins
from .names import name_pattern
from .rule import JUDGED_CHARS, MASK, QUOTED_MASK, Rule, Span, regex
from .values import QUOTE_HINT

# Where a name is listed: in _HTCONDOR, or in one of the settings.
Listed = Literal["htcondor", "drop", "mask", "keep"]

_HTCONDOR = (
    r"(?i:(?:\w+_|Orig)?Environment|(?:SUBMIT_|Orig_?)?Env|(?:Child|Paired|Preempting|Extra)?ClaimIds?|ClaimIdList"
    r"|Capability|TransferKey|_condor_priv\w*|EC2UserData)"
)
_SETS_A_VARIABLE = regex(r"""(?i:strcat\()?(?:[\s"'\\;|^]|&quot;|\$+\w*\([^)]*\))*+(?:[\w.-]*|\w+ )=(?!=)""")
# A backslash continues a line, though never onto the "..." that ends an event.
_REST_OF_LINE = regex(r"(?:.*\\\n(?!\.\.\.$))*+.*")
_WORD = regex(r"""[^\s"']++""")
_JSON_NESTED = regex(r"[\[{](?:[^\[\]{}]|[\[{](?:[^\[\]{}]|[\[{][^\[\]{}]*+[\]}])*+[\]}])*+[\]}]")
# These match any name, which is compared afterwards: a search for one with wildcards would not take linear time.
_LINE = regex(r"^[ \t]*+(?:\+|(?i:my)\.)?(?P<name>[\w.-]{1,200}+)(?P<blank>[ \t]*+)=(?![=?!])[ \t]*+")
_WITHIN_LINE = regex(rf"(?<=[\w-])(?![\w-]){joins.JOIN}")


def attribute_pattern(masks: Masks) -> str:
    """A regex for the names of the attributes that are left out of ads."""
    return f"(?:{_HTCONDOR}|{name_pattern(masks.drop)})"


def _counts(listed: Listed, name: str, value: str, is_string: bool) -> bool:
    """Programs use HTCondor's names too: `env = make_env(cfg)` sets no variable, and a GPU's Capability is a number."""
    if listed == "htcondor" and name.lower().endswith(("env", "environment")):
        return bool(_SETS_A_VARIABLE.match(value))
    return is_string if listed == "htcondor" and name.lower() == "capability" else value.strip() not in ("", MASK)


def _whole_line(listed: Listed, names: re.Pattern[str], found: re.Match[str], text: str) -> Span | None:
    """A line of an ad or a submit file. In `pass=a token=b`, keeping the first value must not keep the second."""
    if not names.fullmatch(found["name"]) or (listed == "keep" and not found["blank"]):
        return None
    rest = _REST_OF_LINE.match(text, found.end())
    is_counted = rest and _counts(listed, found["name"], rest[0][:JUDGED_CHARS], rest[0].startswith('"'))
    return Span(*rest.span(), QUOTED_MASK, listed != "mask") if rest and is_counted else None


def _within_line(listed: Listed, names: re.Pattern[str], found: re.Match[str], text: str) -> Span | None:
    name, is_attribute = joins.name_at(found, text)[1], listed in ("htcondor", "drop")
    if not any(names.fullmatch(own) for own in (name.lstrip("-"), re.split("[. ]", name)[-1])):
        return None
    if found["key"] and listed != "htcondor" and (nested := _JSON_NESTED.match(found.string, found.end())):
        return Span(*nested.span(), QUOTED_MASK, is_attribute)
    pair = joins.pair_at(found, text)
    if not pair or pair.join == "gap" or pair.value.written == MASK:
        return None
    is_counted = _counts(listed, name, text[pair.value.start : pair.value.start + JUDGED_CHARS], pair.value.is_quoted)
    if not is_counted or (is_attribute and (name.startswith("-") or pair.join in ("colon", "flag", "field"))):
        return None
    # An environment has several parts, and a setting that begins a line may have several words.
    is_spaced = found[0].endswith(" ") and pair.join in ("equals", "colon")
    goes_on = (listed == "htcondor" and pair.join == "equals") or (is_spaced and not pair.line.strip(" -"))
    extent = _REST_OF_LINE if is_spaced else _WORD
    rest = extent.match(found.string, pair.value.start) if goes_on and not pair.value.is_quoted else None
    return (Span(*rest.span()) if rest else pair.span())._replace(is_certain=is_attribute)


def rules(listed: Listed, masks: Masks) -> list[Rule]:
    """The rules that find the values of the names in one list."""
    if listed != "htcondor" and not getattr(masks, listed):
        return []
    names = _HTCONDOR if listed == "htcondor" else name_pattern(getattr(masks, listed))
    as_attribute = rf"(?:\b|\\[nt]){names}(?:[ \t]*=|{QUOTE_HINT}+(?:[:>]|&gt;))"
    hint = as_attribute if listed in ("htcondor", "drop") else joins.hint(names)
    return [
        Rule(hint, _LINE, partial(_whole_line, listed, regex(names)), holds_in_strings=False),
        Rule(hint, _WITHIN_LINE, partial(_within_line, listed, regex(names))),
    ]
