"""A value under a name that says it is a secret. The less sure the name, the more random the value must look."""

import re

from . import joins, names, values
from .joins import Pair
from .rule import JUDGED_CHARS, QUOTED_MASK, Rule, Span, regex
from .values import ANY, BLANK_HINT, LONG, MIXED, QUOTE, RANDOM, Bar

_NETRC = regex(r"(?:\bmachine \S+|(?:^\s*|default |machine \S+ +)login +\S+)\s+\Z")
_USER = regex(r"""(?i:user(?:name)?|login|-u)["']?[=: ]+[^\s/]+[\s,;&]+["']?\Z""")
_COMPLAINT = regex(r"(?i:invalid|bad|missing|wrong|incorrect|unexpected|no|(?:to|not) \w+(?: the)?) \Z")
# On a traceback's line of Python, and outside its strings, a value without quotes is code.
_IN_TRACEBACK = regex(r""", line \d+(?:, in \S+)?\n +(?:[^\n"'#]|"\w*"|'\w*')*+(?:(?<=[\[{ ])["'])?\Z""")
_NUMBER = regex(r"-?\d{1,3}|-?\d+\.\d+[a-z]{0,2}|\d+/\d+")
# Values of several words or lines: a block of YAML, strings that are joined or listed, and a phrase in an INI file.
_YAML_BLOCK = regex(r"[|>][+-]?\n(?P<lines>(?P<indent> ++)\S.*(?:\n(?P=indent).*)*+)")
_SEVERAL_STRINGS = regex(r"""(?:(?i:strcat|ifThenElse)\(|[\[{] ?(?="[^"\n]{0,200}" ?[,}]))[^\n]*+""")
_PHRASE = regex(r"""(?<=[=:] )[A-Za-z]++(?: [^\s"'=:#<\\]{1,40}){1,24}+(?=[ \t]*$| +#)""")


def _is_harmless(pair: Pair, words: str, text: str) -> bool:
    """Whether the value is a macro, a file, a small number, a word of a message, or source code."""
    start, end, written, is_quoted = pair.value
    if values.FILE.fullmatch(written) or _NUMBER.fullmatch(written):
        return not (names.PASSWORD.search(words) and re.fullmatch(r"/[^/.]+|\d+", written))
    if (is_placeholder := bool(values.PLACEHOLDER.fullmatch(written))) or is_quoted:
        return is_placeholder
    if pair.join in ("colon", "gap", "flag") and (values.MESSAGE_WORD.fullmatch(written) or written == words.upper()):
        return True
    # As in `connect(password=db_password)` and `self.token = token`.
    is_handed_on = text[end : end + 1] in (",", ")") or pair.name.startswith("self.")
    is_variable = is_handed_on and written.lower().endswith(words.rpartition("_")[2])
    return bool(
        is_variable or _IN_TRACEBACK.search(pair.before) or values.CODE.match(text, start, start + JUDGED_CHARS)
    )


def _bar(pair: Pair, words: str) -> Bar | None:
    """The name's bar, raised where the value may not belong to the name."""
    bar, is_password, written = names.bar_of(words), names.PASSWORD.search(words), pair.value.written
    if words.endswith("auth") and re.fullmatch(r"[\w.@-]+:[^\s/]+|[A-Za-z0-9+/]{6,}=+", written):
        return ANY
    if not bar or (pair.line.endswith("/") and not (is_password and pair.join == "equals")):  # part of a path
        return RANDOM if bar and pair.join == "equals" and RANDOM.is_met_by(written.partition("/")[0]) else None
    if words.endswith("pass") and "pass" not in written.lower():
        # Beside a user's name, or in an environment variable, "pass" is short for "password".
        bar = ANY if _USER.search(pair.before) else min(bar, MIXED) if pair.name.endswith("_PASS") else bar
    if pair.join == "colon":
        return _bar_after_colon(pair, words, bar)
    return _bar_after_gap(pair, words, bar) if pair.join == "gap" else bar


def _bar_after_colon(pair: Pair, words: str, bar: Bar) -> Bar | None:
    if re.search(r"\w:\Z|\? \Z", pair.line):  # one of several fields, or the middle of `a ? b : c`
        return None
    if " for " in pair.found[0] or (pair.name.isalpha() and _COMPLAINT.search(pair.line)):
        return max(bar, MIXED)
    is_in_sentence = pair.name.isalpha() and re.search(r"\w \Z", pair.line)
    return max(bar, LONG) if is_in_sentence and not names.PASSWORD.search(words) else bar


def _bar_after_gap(pair: Pair, words: str, bar: Bar) -> Bar | None:
    is_last = not pair.found.string[pair.value.end : pair.value.end + 2].partition("\n")[0].strip()
    if pair.name == "password" and (_NETRC.search(pair.before) or (is_last and not pair.line.strip())):
        return ANY
    if bar > MIXED or values.DAG_LINE.match(pair.line) or "=" in pair.value.written.rstrip("="):
        return None
    if "," in pair.found[0]:  # ("password", "x"), but not a longer list
        return MIXED if re.search(rf"\({QUOTE}\Z", pair.line) else None
    return (ANY if pair.value.is_quoted else MIXED) if words.endswith(("password", "passwd", "phrase")) else RANDOM


def _pick(found: re.Match[str], text: str) -> Span | None:
    before, name = joins.name_at(found, text)
    words, line = names.words_of(name), before.rpartition("\n")[2]
    if names.bar_of(words) == ANY:
        if (block := _YAML_BLOCK.match(text, found.end())) and len(block["indent"]) > len(line):
            return Span(*block.span("lines"))
        if found["equals"] and (strings := _SEVERAL_STRINGS.match(found.string, found.end())):
            return Span(*strings.span(), QUOTED_MASK)
    pair = joins.pair_at(found, text)
    if not pair or _is_harmless(pair, words, text) or not (bar := _bar(pair, words)):
        return None
    if not bar.is_met_by(pair.value.written):
        return None
    may_go_on = not line.strip(" \t-") and (names.PASSWORD.search(words) or words.endswith("secret"))
    return Span(*phrase.span()) if may_go_on and (phrase := _PHRASE.match(found.string, found.end())) else pair.span()


_GAP_HINT = rf"(?i:pass(?:word|wd|phrase){BLANK_HINT}|(?:token|secret|key){BLANK_HINT}+(?:is:? +)?\S{{16}})"
RULE = Rule(f"{joins.hint(names.SUSPECT)}|{_GAP_HINT}", regex(names.SUSPECT + joins.JOIN), _pick)
