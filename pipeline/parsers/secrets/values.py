"""Find where a value ends, and recognise the values that are no secrets."""

import re
from typing import NamedTuple

from .rule import JUDGED_CHARS, QUOTED_MASK, Span, regex, text_before

QUOTE = r"""(?:\\{0,8}["']|""|''|&quot;|&apos;|&#3[49];)"""
# Between two arguments: blanks, a continued line, or the quotes and comma of a list.
GAP = rf"(?:{QUOTE},\s{{0,40}}(?=[bu]?{QUOTE})|{QUOTE}?[ \t]++(?:\\\n[ \t]*+)?)"
QUOTE_HINT = r"""(?:[\\"']|&[#\w]+;(?:\w+;)?)"""
BLANK_HINT = r"(?:\s|\\[tn])"

_QUOTED = regex(
    r"(?:\[ ?|Secret(?:Str)?\(|[bruf]{1,2})?(?:"
    # Escaped or doubled, because it stands inside another string.
    r"""(?P<outer>\\{1,8}["']|&quot;|&apos;|&#3[49];|""(?=\w)|''(?=\w)|`)(?P<a>(?:(?!(?P=outer))[^\n"])*+)(?P=outer)"""
    r"""|(?P<triple>"{3}|'{3})(?P<b>(?:(?!(?P=triple)).)++)(?P=triple)"""
    r"""|(?P<quote>["'])(?P<c>(?:\\.|(?P=quote){2}(?=\w)|(?!(?P=quote))[^\n\\])*+)(?P=quote)(?!\w))"""
)
# A comma, semicolon or ampersand is part of a value unless the next setting follows it.
_BARE = regex(
    rf"(?:{QUOTE}(?=\w))?"  # a quote that is never closed
    r"""(?P<value>(?:[^\s"'`<\\&;,]|'(?=\w)|\\(?![\\nrt"'\s]|$)|<(?![/!]|\w{1,40}[ >])"""
    r"|(?!&(?:quot|apos|amp|lt|gt|#\d+);|;[\w ]{1,30}=)[&;,](?=[\w!#$%@^])(?![\w.-]{1,40}[=:]))++)"
)
_REST_IN_QUOTES = regex(r"""[^'"\n]{1,200}+(?='(?!\w))""")

PLACEHOLDER = regex(
    r"\W{0,3}|\*+|(?i:true|false|null|none|nil|undefined|yes|no|on|off|n/a|\[?redacted\]?)"
    r"|\$\$?\w{0,20}\(.*|\$\{.*|\$[A-Z_][A-Z0-9_]*|\$\d|\{\{.*|%(?:\(\w+\))?[srv]|%[A-Z_]+%|\{[a-z_.]*\d?\}"  # macros
    r"|\$[a-z_]{0,30}(?:pass|password|pw|secret|token|key)"
    r"|</?[|A-Za-z_ -]{1,40}>|\[[A-Z]{1,12}\]"  # <your key>, or a language model's <|endoftext|> and [PAD]
)
FILE = regex(
    r"(?!(?=.*[A-Z].*[A-Z].*[A-Z])(?=.*\d)[A-Za-z0-9+/]{40,}=*$)"  # a key in base64 may begin with a slash
    r"(?:(?:(?:~|\.\.?|\$\w+)/|[A-Z]:\\|file:|env:|https?://(?!.*[@?])).*|/[\w.@$(){}/+=-]*"
    r"|[\w./-]+\.(?:json|txt|pem|key|ya?ml|ini|cfg|conf|toml|crt|p12|jwt|use|tkn|sub|dag|py|sh|csv|root|log|out|dat))"
)
# Source code, or a ClassAd expression, says where a secret is kept but not what it is.
CODE = regex(
    r"""[A-Za-z_][A-Za-z_.]*(?:\d\d[a-z]*)?[(\[](?:["'\\)]|$|-?\d+\]|[A-Za-z_][\w.]*(?:[,.(=\s]|[)\]](?![\w!@#])))"""
    r"|(?i:self|cls|args|opts|options|config|cfg|settings|os|request|my|target)\.[A-Za-z_.]+(?![\w!@#])"
    r"|[A-Za-z_.]+ +(?:[=!<>]=|=[?!]=|&&|\|\||[?+] |if |or )"
    r"|(?:await|new|lambda|not) |(?:str|bytes|int)\b(?:[,)]| [=|]|$)"
    r"""|[(\[{](?:[\s"'\\(\[{)\]}]|$|[\w.]+\s)"""
)
# Words that go on with a message, as in "password: authentication failed" or "--token is required".
MESSAGE_WORD = regex(
    r"(?i:an?|the|this|it|is|was|has|are|and|or|to|in|for|from|if|of|with|not|must|cannot|can't|could|will|you|your"
    r"|please|unable|missing|invalid|incorrect|wrong|bad|empty|unknown|unset|set|ok|found|error|failed|expired|expected"
    r"|required|requires|optional|denied|rejected|accepted|enabled|disabled|authentication|unauthorized|permission"
    r"|access|connection|command|file|option|flag|argument|value|default|auto|string|sorry|\[errno)[.:!?]*"
    r"|[A-Z]\w+(?:Error|Exception):?"
)
# On these lines a word such as "token" may be the name of a node.
DAG_LINE = regex(r"(?i:\s*(?:job|parent|retry|subdag|splice|final|category|priority|done)\s)|.*\bNode $")


class Value(NamedTuple):
    start: int
    end: int
    written: str  # its first JUDGED_CHARS
    is_quoted: bool


def value_at(found: re.Match[str], text: str) -> Value | None:
    """The value that follows a match. One without quotes is read only as far as is needed to judge it."""
    at = found.end()
    if quoted := _QUOTED.match(found.string, at):
        start, end = max(map(quoted.span, "abc"))
        if found[0].rstrip().endswith(",") and re.match(r'"\s*:', text[end : end + 9]):
            return None  # the next name in a JSON object
        # In print('password: ', x, '.') the first quote closes a string.
        if re.match(r"[,)\]}](?:\s|$)| [+%] ", text[start : min(end, start + 3)]):
            return None
    elif bare := _BARE.match(found.string, at, at + JUDGED_CHARS):
        start, word = bare.start("value"), bare["value"]
        end = start + len(word if re.search(r"[(\[{]", word) else re.sub(r"[)\]}]+:?$", "", word))
    else:
        return None
    return Value(start, end, text[start : min(end, start + JUDGED_CHARS)], bool(quoted)) if end > start else None


def whole(found: re.Match[str], value: Value, is_in_quotes: bool = False) -> Span:
    """The span of all of a value. `is_in_quotes` is for one that ends a quoted argument: '--password=two words'."""
    text, end = found.string, value.end
    if not value.is_quoted and end - found.end() > JUDGED_CHARS // 2 and (bare := _BARE.match(text, found.end())):
        end = bare.end()
    rest = _REST_IN_QUOTES.match(text, end) if is_in_quotes and not value.is_quoted else None
    if not value.is_quoted and text_before(text, value.start).rstrip().endswith('":'):  # a number in JSON
        return Span(value.start, end, QUOTED_MASK)
    return Span(value.start, rest.end() if rest else end)


class Bar(NamedTuple):
    """How random a value must look to count as a secret."""

    length: int
    changes: (
        int  # between letters and digits, or into upper case, within one run of them; a very long run counts as one
    )

    def is_met_by(self, value: str) -> bool:
        """Changes are counted run by run, so words that were joined up, such as `lhc22o_pass4_v1`, have few."""
        if not self.changes or _UUID.fullmatch(value):
            return len(value) >= self.length
        if len(value) < self.length or not re.fullmatch(r"[\w+/=.~%:!@#$^&*-]+", value):
            return False
        return any(len(_CHANGE.findall(run)) >= self.changes for run in re.split(r"[_./:=-]", value))


_CHANGE = regex(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{3}))|\w(?=[!@#$^&*])|^(?=.{20})")
_UUID = regex(r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
ANY, LONG, MIXED, SCRAMBLED, RANDOM = Bar(0, 0), Bar(6, 0), Bar(6, 1), Bar(8, 4), Bar(16, 3)
