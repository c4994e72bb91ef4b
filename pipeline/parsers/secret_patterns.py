"""The ways in which a secret is written, and how each is told from ordinary text.

Users write the text, so no pattern may take more than linear time: repeats are possessive or bounded.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


def _secret_group(found: re.Match[str], text: str) -> Span | None:
    start, end = found.span("secret")
    return None if _PLACEHOLDER.fullmatch(text[start:end]) else Span(start, end)


@dataclass(frozen=True)
class Rule:
    name: str
    hint: str  # a cheap RE2 pattern that matches wherever `pattern` finds a secret, however the text is escaped
    pattern: re.Pattern[str]
    # Which part of the text to mask for a match, if any.
    pick: Callable[[re.Match[str], str], Span | None] = _secret_group


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII | re.MULTILINE)


# Names. A name counts by how it ends, so `db_password` does and `password_file` does not.

_SECRET_WORD = (
    r"pass(?:words?|wd|[_-]?phrase|code|in|out)?|pwd?|secrets?|token|keys?|cred(?:ential)?s?|authz?|signature"
    r"|jwt|macaroon|bearer|session_?id"
)
_VARIANT = r"(?:[_.-]?(?:\d\d?|prod|production|dev|test|staging|old|new|value|string|base|data|b64|base64|hash))?"
_NAME = rf"(?i:(?P<word>{_SECRET_WORD}){_VARIANT})"
_NAME_HINT = rf"(?i:(?:{_SECRET_WORD}){_VARIANT})"
# These are matched against a name in lower case, with "_" between its words.
_PASSWORD_NAME = _compile(
    r"pass_?(?:words?|wd|phrase|code)$|^pass(?:in|out)$"
    r"|(?:^|_|db|pg|ssh|sql|key|store|user|admin)(?:pass|pwd?)$"
)
_SECRET_NAME = _compile(
    r"(?:secret|token|credentials?|authz|jwt|macaroon|oauth2_bearer|(?:^|_)creds?)$"
    r"|(?:api|access|secret|private|priv|account|signing|encryption|master|license|subscription|auth|app|application"
    r"|client|consumer|session|storage|hmac|shared)_?keys?$"
)
# Under these names only a value that looks random is a secret.
_DOUBTFUL_NAME = _compile(r"(?:^|_)(?:keys?|auth|secrets|bearer|session_?id)$|^(?:oauth_|x_\w+_)?signature$")
_ORDINARY_NAME = _compile(
    # A language model's settings, a parser's state, or a place in a listing.
    r"(?:^|_)(?:eos|bos|eot|eod|sos|pad|padding|unk|oov|sep|cls|mask|blank|image|start|end|stop|special|next|prev|last"
    r"|first|max|min|num|n|per|page|continuation|cancellation|delimiter)_token$"
    r"|(?:^|_)(?:first|second|last|single|multi|one|two|num|n|max|forward|backward|low|high|band|filter|render|qc"
    r"|tests?|cuts?)_pass$"
    r"|(?:^|_)(?:public|pub|host|cache|sort|primary|foreign|partition|object|s3|row|group|idempotency|routing)_keys?$"
)
# A flag such as --no-password takes no value, so the word after it is another argument.
_SWITCH_NAME = _compile(r"^(?:no|use|ask|prompt|show|print|skip|require|with|without|has|is|enable|disable)_")

# Values.

_QUOTE = r"""(?:\\{0,8}["']|""|''|&quot;|&apos;|&#3[49];)"""
_QUOTE_HINT = r"""(?:[\\"']|&[#\w]+;(?:\w+;)?)"""
_BLANK_HINT = r"(?:\s|\\[tn])"
_QUOTED = _compile(
    r"(?:\[ ?|Secret(?:Str)?\(|[bruf]{1,2})?(?:"
    # Escaped or doubled, because it stands inside another string.
    r"""(?P<outer>\\{1,8}["']|&quot;|&apos;|&#3[49];|""(?=\w)|''(?=\w)|`)(?P<a>(?:(?!(?P=outer))[^\n"])*+)(?P=outer)"""
    r"""|(?P<triple>"{3}|'{3})(?P<c>(?:(?!(?P=triple)).)++)(?P=triple)"""
    r"""|(?P<quote>["'])(?P<b>(?:\\.|(?P=quote){2}(?=\w)|(?!(?P=quote))[^\n\\])*+)(?P=quote)(?![\w"])"""
    r"""|(?P<last>["'])(?P<d>(?:\\.|(?!(?P=last))[^\n\\"])++)(?P=last)(?!\w))"""
)
# A comma, semicolon or ampersand is part of a value unless the next setting follows it.
_BARE = _compile(
    r"""(?:[^\s"'`<\\&;,]|'(?=\w)|\\(?![\\nrt"'\s]|$)|<(?![/!]|\w{1,40}[ >])"""
    r"|(?!&(?:quot|apos|amp|lt|gt|#\d+);|;[\w ]{1,30}=)[&;,](?=[\w!#$%@^])(?![\w.-]{1,40}[=:]))++"
)
_OPEN_QUOTE = _compile(rf"{_QUOTE}(?=\w)")
_PLACEHOLDER = _compile(
    r"\W{0,3}|\*+|(?i:true|false|null|none|nil|undefined|yes|no|on|off|n/a|\[?redacted\]?)"
    r"|\$\$?\w{0,20}\(.*|\$\{.*|\$[A-Z_][A-Z0-9_]*|\$\d|\{\{.*|%(?:\(\w+\))?[srv]|%[A-Z_]+%|\{\d\}"  # macros, formats
    r"|[${][a-z_.]{0,30}(?:pass|password|pw|secret|token|key)\}?"
    r"|</?[|A-Za-z_ -]{1,40}>|\[[A-Z]{1,12}\]"  # <your key>, or a language model's <|endoftext|> and [PAD]
)
_FILE = _compile(
    r"(?:(?:~|\.\.?|\$\w+)/|[A-Z]:\\|file:|env:|https?://(?!.*[@?])).*|/[\w.@$(){}/+-]*"
    r"|[\w./-]+\.(?:json|txt|pem|key|ya?ml|ini|cfg|conf|toml|crt|p12|jwt|use|tkn|sub|dag|py|sh|csv|root|log|out|dat)"
)
_BASE64_KEY = _compile(r"(?=.*[A-Z].*[A-Z].*[A-Z])(?=.*\d)[A-Za-z0-9+/]{40,}=*")
# Source code in a traceback, or a ClassAd expression, says where a secret is kept but not what it is.
_CODE = _compile(
    r"""[A-Za-z_][A-Za-z_.]*(?:\d\d[a-z]*)?[(\[](?:["'\\)]|$"""
    r"""|[A-Za-z_][\w.]*(?:[,.(=\s]|[)\]](?![\w!@#])))"""
    r"|(?i:self|cls|args|opts|options|config|cfg|settings|os|request|my|target)\.[A-Za-z_.]+(?![\w!@#])"
    r"|[A-Za-z_.]+ +(?:[=!<>]=|=[?!]=|&&|\|\||[?+] |if |or )"
    r"|(?:await|new|lambda|not) |(?:str|bytes|int)\b(?:[,)]| [=|])"
    r"""|[(\[{](?:[\s"'\\(\[{)\]}]|$|[\w.]+\s)|\d+:[A-Z]"""
)
_WORD = _compile(r"(?:[A-Za-z][a-z]*(?:['-][a-z]+)?|[A-Z]+)[.:!?]*")
# Words that go on with a message, as in "password: authentication failed" or "--token is required".
_MESSAGE_WORD = _compile(
    r"(?i:a|an|the|this|that|it|is|was|has|are|and|or|to|in|for|from|if|of|at|as|with|when|but|not|must|may|can|cannot"
    r"|can't|could|does|will|should|you|your|please|try|use|see|using|unable|missing|invalid|incorrect|wrong|bad|empty"
    r"|unknown|unset|set|ok|valid|found|error|failure|failed|expired|expires|expected|required|requires|optional|needs"
    r"|denied|refused|rejected|revoked|accepted|provided|given|loaded|updated|changed|enabled|disabled|hidden|too"
    r"|authentication|authorization|unauthorized|forbidden|permission|access|connection|timeout|command|file|option"
    r"|flag|argument|instead|value|default|auto|string|str|sorry|signature|errno|eof|done|success"
    r"|traceback)[.:!?]*"
)
_PARSER_MESSAGE = _compile(r"(?i:unexpected|unknown|unrecognized|illegal|expected|near|next|current|at|per) $")
_COMPLAINT = _compile(r"(?i:invalid|bad|missing|wrong|incorrect|no|duplicate) $")
_DAG_LINE = _compile(r"(?i:\s*(?:job|parent|script|retry|subdag|splice|final|category|priority|done)\s)|.*\bNode $")
_MORE_WORDS = _compile(r"""(?: [^\s"'=:#<\\]{1,40}){1,24}+(?=[ \t]*$| +#)""")
_REST_IN_QUOTES = _compile(r"""[^'"\n]{1,200}+(?='(?!\w))""")
_YAML_BLOCK = _compile(r"[|>][+-]?\n(?=(?P<indent> ++))")
_INDENTED_LINES = _compile(r"(?P<indent> ++)\S.*(?:\n(?P=indent).*)*+")
_JUDGED_CHARS = 200  # of a value, and of the line before its name


class _Name(NamedTuple):
    written: str
    words: str  # "dbPassword" as "db_password"
    before: str  # what precedes it on its line


class _Value(NamedTuple):
    start: int
    end: int
    is_quoted: bool


def _name_of(found: re.Match[str], text: str) -> _Name:
    end = found.end("word")
    line = text[max(end - _JUDGED_CHARS, 0) : end].rpartition("\n")[2]
    backwards = re.match(r"(?:(?i:yek (?=ipa|terces|ssecca|etavirp|esnecil))|[\w.-](?!\\))*", line[::-1])
    cut = len(line) - (backwards.end() if backwards else 0)
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[ .-]", "_", line[cut:]).lower().strip("_")
    return _Name(line[cut:], words, line[:cut])


def _value_at(found: re.Match[str], most: int) -> _Value | None:
    """The value that follows a match. One without quotes is read for at most `most` characters."""
    text, at = found.string, found.end()
    if quoted := _QUOTED.match(text, at):
        start, end = max(map(quoted.span, "abcd"))
        if found[0].rstrip().endswith(",") and re.match(r'"\s*:', text[end : end + 9]):
            return None  # the next name in a JSON object
        # In print('password: ', x, '.') the first quote closes a string.
        return (
            None if re.match(r"[,)\]}](?:\s|$)| [+%] ", text[start : min(end, start + 3)]) else _Value(start, end, True)
        )
    at = cut_off.end() if (cut_off := _OPEN_QUOTE.match(text, at)) else at
    if not (bare := _BARE.match(text, at, at + most)):
        return None
    is_bracketed = any(opening in bare[0] for opening in "([{")
    return _Value(at, at + len(bare[0] if is_bracketed else bare[0].rstrip(")]}")), False)


def _looks_random(value: str, shortest: int) -> bool:
    """Letters among digits, or letters that keep changing case; and not words joined up, such as `run_2024_final`."""
    if len(value) < shortest or not re.fullmatch(r"[\w+/=.~%:!@#$^&*-]+", value):
        return False
    changes = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z](?![a-z]{3})", value))
    return changes >= (3 if shortest >= 16 else 1)


def _is_secret(name: _Name, value: _Value, text: str) -> bool:
    """Whether the value under this name is a secret, whatever syntax joins the two."""
    written = text[value.start : min(value.end, value.start + _JUDGED_CHARS)]
    if _PLACEHOLDER.fullmatch(written) or _ORDINARY_NAME.search(name.words):
        return False
    if not value.is_quoted and _CODE.match(text, value.start, value.start + _JUDGED_CHARS):
        return False
    is_password = bool(_PASSWORD_NAME.search(name.words))
    is_abbreviated = name.words.endswith(("pass", "pwd", "pw"))
    if _FILE.fullmatch(written) and not _BASE64_KEY.fullmatch(written):
        return is_password and not is_abbreviated and bool(re.fullmatch(r"/[^/.]+", written))
    if name.written in ("PWD", "pwd") and written.startswith("/"):
        return False
    if re.fullmatch(r"-?\d{1,3}|-?\d+\.\d+|\d+/\d+", written):
        return is_password and not is_abbreviated
    if not value.is_quoted and name.written.lstrip("-") == written and text[value.end : value.end + 1] in (",", ")"):
        return False  # connect(password=password)
    if not value.is_quoted and name.written == f"self.{written}":
        return False
    if is_password or _SECRET_NAME.search(name.words):
        return True
    is_login = name.words.endswith("auth") and re.fullmatch(r"[\w.@-]+:[^\s/]+|[A-Za-z0-9+/]{6,}=+", written)
    return bool(_DOUBTFUL_NAME.search(name.words) and (is_login or _looks_random(written, 16)))


def _is_message(name: _Name, value: _Value, text: str) -> bool:
    """Whether "name: value" is part of a sentence."""
    written = text[value.start : min(value.end, value.start + _JUDGED_CHARS)]
    before = name.before[-20:]
    if name.written == "PASS" or re.search(r"(?:/|\w:)$", before):  # a test's verdict; a path or URL; an ARN
        return True
    if name.words == "token" and _PARSER_MESSAGE.search(before):
        return not _looks_random(written, 16)
    if name.words == "token" and _COMPLAINT.search(before) and len(written) < 6:
        return True
    if value.is_quoted:
        return False
    if name.words == "pass" and re.search(r"[A-Za-z] $", before) and not re.search(r"(?i)user|login", name.before):
        return True
    if _MESSAGE_WORD.fullmatch(written) or re.match(r"\[Errno|[A-Z]\w+(?:Error|Exception)\b|HTTP\b", written):
        return True
    goes_on = re.match(r" [A-Za-z']+(?:[\s.,]|$)", text[value.end : value.end + 40])
    is_in_sentence = re.search(r"[A-Za-z] $", before) and not re.search(r"(?i)\b(?:with|using|and) $", before)
    if name.words.startswith("pass") and not (_COMPLAINT.search(before) or re.search(r"\bto \w+ (?:the )?$", before)):
        is_in_sentence = None  # "db password: swordfish was rejected"
    is_log_tag = name.written in ("CRED", "TOKEN") and name.before.strip()
    is_word = _WORD.fullmatch(written) or (is_log_tag and written.isalpha())
    return bool(name.written.isalpha() and is_word and goes_on and (is_in_sentence or is_log_tag or written[-1] == ":"))


def _full_span(found: re.Match[str], value: _Value) -> Span:
    """The span of the whole value, of which only the beginning may have been read in order to judge it."""
    if not value.is_quoted and value.end - found.end() > _JUDGED_CHARS // 2:
        value = _value_at(found, len(found.string)) or value
    return Span(value.start, value.end)


def _assigned(found: re.Match[str], text: str) -> Span | None:
    name = _name_of(found, text)
    is_password = bool(_PASSWORD_NAME.search(name.words))
    if (is_password or _SECRET_NAME.search(name.words)) and (opener := _YAML_BLOCK.match(text, found.end())):
        block = _INDENTED_LINES.match(text, opener.end()) if len(opener["indent"]) > len(name.before) else None
        return Span(*block.span()) if block else None
    value = _value_at(found, _JUDGED_CHARS)
    if not value or not _is_secret(name, value, text):
        return None
    if found["sign"] == ":" and not found["closing"] and _is_message(name, value, text):
        return None
    span = _full_span(found, value)
    if value.is_quoted:
        return span
    if found["closing"] == '"' and found["sign"] == ":":
        return None if text[span.start] in "[{" else span
    if name.before.endswith("'") and not found["closing"] and (rest := _REST_IN_QUOTES.match(found.string, span.end)):
        return Span(span.start, rest.end())  # '--password=two words'
    if found[0].endswith(" ") and (is_password or name.words.endswith("secret")) and not name.before.strip(" \t-"):
        # In YAML and INI files a value runs to the end of its line.
        more = _MORE_WORDS.match(found.string, span.end)
        return Span(span.start, more.end()) if more and text[span.start : span.end].isalpha() else span
    return span


def _after_flag(found: re.Match[str], text: str) -> Span | None:
    name, value = _name_of(found, text), _value_at(found, _JUDGED_CHARS)
    if not name.written.startswith("-") or _SWITCH_NAME.match(name.words) or not value:
        return None
    written = text[value.start : value.end]
    is_next_flag = re.fullmatch(r"--?[A-Za-z][a-z-]*(?:=.*)?|[|>&].*|2>.*", written)
    is_usage = written == name.words.upper() or (not value.is_quoted and _MESSAGE_WORD.fullmatch(written))
    if is_next_flag or is_usage or not _is_secret(name, value, text):
        return None
    return _full_span(found, value)


def _labelled(found: re.Match[str], text: str) -> Span | None:
    value = _value_at(found, _JUDGED_CHARS)
    return _full_span(found, value) if value and _is_secret(_name_of(found, text), value, text) else None


def _element(found: re.Match[str], text: str) -> Span | None:
    name, value = _name_of(found, text), _Value(*found.span("secret"), True)
    is_tag = re.search(r"""<(?:\w+:)?$|\b(?:n|name|key)=["']$""", name.before) or found["pair"]
    return Span(value.start, value.end) if is_tag and _is_secret(name, value, text) else None


def _after_space(found: re.Match[str], text: str) -> Span | None:
    name, value = _name_of(found, text), _value_at(found, _JUDGED_CHARS)
    if not value or name.written.startswith("-") or name.before.endswith("/") or not _is_secret(name, value, text):
        return None
    written = text[value.start : value.end]
    if (
        _MESSAGE_WORD.fullmatch(written)
        or _DAG_LINE.match(name.before)
        or written[0] in "=:"
        or "=" in written.rstrip("=")
    ):
        return None
    is_password = name.words.endswith(("password", "passwd", "passphrase"))
    is_last = not text[value.end : value.end + 2].partition("\n")[0].strip()
    is_netrc = name.written == "password" and (
        re.search(r"\b(?:machine \S+|(?:^\s*|default |machine \S+ +)login +\S+)\s+$", name.before)
        or (is_last and not name.before.strip())
    )
    is_setting = re.search(r"\b(?:setenv|ENV|configure set|config set) +$", name.before)
    if is_netrc or is_setting or (is_password and (value.is_quoted or _looks_random(written, 6))):
        return _full_span(found, value)
    is_named = name.words.endswith(("token", "secret", "key")) and _SECRET_NAME.search(name.words)
    return _full_span(found, value) if is_named and _looks_random(written, 16) else None


def _argument(found: re.Match[str], text: str) -> Span | None:
    value = _value_at(found, len(text))
    if not value or text[value.start : value.start + 1] == "-" or _PLACEHOLDER.fullmatch(text[value.start : value.end]):
        return None
    return Span(value.start, value.end)


def _login(found: re.Match[str], text: str) -> Span | None:
    """The password in `-u user:password`. For some programs -u is a switch, or names a user and a group, instead."""
    line = text[max(found.start() - _JUDGED_CHARS, 0) : found.start()].rpartition("\n")[2]
    if found["user"].isdigit() or (
        re.search(r"\b(?:docker|podman|rsync|sort|cp|python[\d.]*) ", line) and "curl" not in line
    ):
        return None
    rest = _REST_IN_QUOTES.match(found.string, found.end()) if found["opening"] == "'" else None
    span = _argument(found, text)
    return Span(span.start, max(span.end, rest.end())) if span and rest else span


_SCHEME = _compile(
    r"(?i:basic|bearer|token|digest|negotiate|ntlm|oauth|api-?key|key|aws[\w-]*|sharedkey|macaroon) +"
    r"|[A-Z][A-Za-z-]{1,20} (?=[\w+/.=-]{12})(?![a-z]+\b)"
)
_PARAMETERS = _compile(r"""(?:[\w-]+=(?:"[^"\n]*+"(?!\w)|[^\s,"'<\\]++)(?:, *(?=[\w-]+=))?)++""")


def _authorization(found: re.Match[str], text: str) -> Span | None:
    """The credentials in an Authorization header. The scheme before them, such as "Basic", is not masked."""
    value = _value_at(found, _JUDGED_CHARS)
    if not value:
        return None
    scheme = _SCHEME.match(text, value.start)
    start = scheme.end() if scheme else value.start
    if value.is_quoted:
        end = value.end
    elif rest := _PARAMETERS.match(text, start) or _BARE.match(text, start):
        end = start + len(rest[0].rstrip(")]}"))
    else:
        return None
    written = text[start:end][:_JUDGED_CHARS]
    if _PLACEHOLDER.fullmatch(written) or _MESSAGE_WORD.fullmatch(written) or _SCHEME.fullmatch(f"{written} "):
        return None
    return (
        Span(start, end)
        if scheme or not (_WORD.fullmatch(written) or _CODE.match(written) or len(written) < 8)
        else None
    )


def _cookies(found: re.Match[str], text: str) -> Span | None:
    start, end = found.span("secret")
    if quoted := _QUOTED.match(found.string, start):
        start, end = max(map(quoted.span, "abcd"))
    return Span(start, end) if re.match(r"[\w.%-]+=[^\s;]", text[start:end]) else None


def _if_random(found: re.Match[str], text: str) -> Span | None:
    return Span(*found.span("secret")) if _looks_random(found["secret"][:_JUDGED_CHARS], 16) else None


def _if_mixed(found: re.Match[str], text: str) -> Span | None:
    """For syntax that often holds other things: the value must mix letters with digits, or cases."""
    value = _value_at(found, _JUDGED_CHARS)
    written = text[value.start : value.end][:_JUDGED_CHARS] if value else ""
    is_secret = _looks_random(written, 6) and not _FILE.fullmatch(written) and not _PLACEHOLDER.fullmatch(written)
    return _full_span(found, value) if value and is_secret else None


def _bearer(found: re.Match[str], text: str) -> Span | None:
    """The token after "Bearer", unless that word is part of a sentence or the name of a DAG's node."""
    written = found["secret"][:_JUDGED_CHARS]
    is_name = _FILE.fullmatch(written) or re.fullmatch(r"[a-z]+(?:[_.-][a-z]*)+", written)
    is_token = len(written) >= 20 or not found[0][len("bearer")].isspace() or _looks_random(written, 8)
    before = text[max(found.start() - _JUDGED_CHARS, 0) : found.start()].rpartition("\n")[2]
    return Span(*found.span("secret")) if is_token and not is_name and not _DAG_LINE.match(before) else None


_KEY_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?"
_KEY_CHARS = 20_000
_KEY_BREAK = r"(?:\s|\\+[nr])"
_KEY_CHAR = r"(?:[A-Za-z0-9+/=]|\\/)"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\\"<]{0,200}"
_KEY_TO_ITS_END = _compile(rf'(?P<secret>(?:(?!----|\n\.\.\.\n)[^"<]){{1,{_KEY_CHARS}}}+)-{{4,5}} ?END')
_KEY_CUT_OFF = _compile(
    rf"(?:{_KEY_BREAK}++{_KEY_HEADER})*+(?P<secret>(?:{_KEY_BREAK}*+{_KEY_CHAR}{{16,}}+)*+"
    rf"(?:{_KEY_BREAK}++{_KEY_CHAR}{{1,15}}+(?=\s*\Z|[\"'<]))?)"
)
# The same lines read from right to left: a short last line, a checksum, full lines, and a first line that was cut.
_KEY_BACKWARDS = _compile(r"\s*+(?:[\w+/=\\]{1,15}+\s++){0,2}(?:[\w+/=\\]{16,}+\s*+)*+(?:[\w+/=\\]++\Z)?")


def _key_after(found: re.Match[str], text: str) -> Span | None:
    body = _KEY_TO_ITS_END.match(found.string, found.end()) or _KEY_CUT_OFF.match(found.string, found.end())
    is_key = body and re.search(r"[A-Za-z0-9+/]{16}|[A-Z0-9]\w*[A-Z0-9]", body["secret"])
    return Span(*body.span("secret")) if body and is_key else None


def _key_before(found: re.Match[str], text: str) -> Span | None:
    end = found.start()
    body = _KEY_BACKWARDS.match(found.string[max(end - _KEY_CHARS, 0) : end][::-1])
    is_key = body and (re.search(r"[\w+/]{16}", body[0]) or (body.end() == end and len(body[0].split()) == 1))
    return Span(end - body.end(), end) if body and is_key else None


# How tokens that their issuers made recognisable begin, and what must follow.
TOKEN_PREFIXES = {
    "GitHub": (r"gh[pousr]_|github_pat_", r"\w{16,}"),
    "GitLab": (r"gl(?:pat|dt|rt|ptt|cbt|oas|soat)-", r"[\w.-]{15,}[\w-]"),
    "Slack": (r"xox[a-z]-|xapp-\d-", r"[\w-]{10,}"),
    "AWS": (r"AKIA|ASIA|ABIA|ACCA", r"[A-Z0-9]{16}\b"),
    "Google": (r"AIza|ya29\.|GOCSPX-|1//0", r"[\w.-]{19,}[\w-]"),
    "OpenAI and Anthropic": (r"sk-(?:proj|ant|svcacct|admin|or)-", r"[\w-]{16,}"),
    "OpenAI, older": (r"sk-", r"[A-Za-z0-9]{20}[\w-]*"),
    "Stripe": (r"[sr]k_(?:live|test)_|whsec_", r"[A-Za-z0-9]{10,}"),
    "Hugging Face, npm and Groq": (r"hf_|api_org_|npm_|gsk_", r"[A-Za-z0-9]{24,}"),
    "PyPI": (r"pypi-", r"(?:Ag[\w-]{14}|[A-Za-z0-9]{24})[\w-]*"),
    "Docker Hub": (r"dckr_pat_", r"[\w-]{16,}"),
    "Vault": (r"hv[sbr]\.", r"[\w-]{20,}"),
    "SendGrid": (r"SG\.", r"[\w-]{16,}\.[\w-]{16,}"),
    "DigitalOcean, Shopify and Databricks": (r"do[opr]_v1_|shp(?:at|ss|ca|pa)_|dapi", r"[0-9a-f]{32,}"),
    "Weights & Biases, Grafana and Atlassian": (r"wandb_v1_|glsa_|glc_|ATATT3", r"[\w=+-]{24,}"),
    "age": (r"AGE-SECRET-KEY-1", r"[A-Z0-9]{20,}"),
    "A macaroon, as dCache and XRootD issue them": (r"MDA[A-Za-z0-9]{2,3}(?:xvY2F0aW9u|2NhdGlvbi)", r"[\w%=+/-]{8,}"),
}
_PREFIX = "|".join(prefix for prefix, _ in TOKEN_PREFIXES.values())
_TOKEN = "|".join(f"(?:{prefix}){rest}" for prefix, rest in TOKEN_PREFIXES.values())

# Between two arguments: blanks, a continued line, or the quotes and comma of a list.
_GAP = rf"(?:{_QUOTE},\s{{0,40}}(?=[bu]?{_QUOTE})|{_QUOTE}?[ \t]++(?:\\\n[ \t]*+)?)"
_GAP_HINT = rf"{_QUOTE_HINT}*(?:,|{_BLANK_HINT})"
_SAME_COMMAND = r"\b[^\n|;&]{0,200}?[ \"']"
_SLASHES = r":\\*/\\*/"

RULES = (
    # <address>#start#sequence#secret: the last part lets its holder use the slot.
    Rule("claim id", r"#\d+#\d+#[\[0-9A-Za-z]", _compile(r"#\d++#\d++#(?P<secret>(?:\[[^\]\n#]*+\])?[0-9A-Za-z]{8,})")),
    # HTCondor's IDTOKENS, SciTokens and most OAuth tokens.
    Rule(
        "JSON web token",
        "eyJ",
        _compile(r"(?P<secret>eyJ[\w-]{8,}+(?P<rest>\.[\w-]{8,}+\.[\w-]*+(?:\.[\w-]{16,}+){0,2})?)"),
        lambda found, _: Span(*found.span()) if found["rest"] else None,
    ),
    Rule(
        "token with a known prefix",
        rf"(?:\b|_|\\[nrt]|%\w\w)(?:{_PREFIX})[\w.=%+/-]{{8}}",
        _compile(rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%\w\w))(?P<secret>{_TOKEN})"),
    ),
    # password=x, "api_key": "x", :token => 'x', env["SECRET"] = "x", token := "x", password: str = "x"
    Rule(
        "name and value",
        rf"{_NAME_HINT}(?:{_QUOTE_HINT}|\]|{_BLANK_HINT})*(?:[=:]|[?+]=|->|-&gt;|<-|&lt;-|string =)",
        _compile(
            rf"{_NAME}(?P<closing>{_QUOTE}?)\]?[ \t]*+"
            r"(?P<sign>(?:: ?(?:str|String|string)|string) =|[:?+]=|=>|(?<= )-> |<- |=(?![=~]|[?!]=)|:(?!:|//))[ \t]*+"
        ),
        _assigned,
    ),
    # --password x, -token 'x', ['--api-key', 'x']
    Rule("flag", rf"-[\w.-]*{_NAME_HINT}{_GAP_HINT}", _compile(_NAME + _GAP), _after_flag),
    # A .netrc file, `setenv DB_PASSWORD x`, SQL's PASSWORD 'x', "the password is x1y2z3"
    Rule(
        "name, space and value",
        rf"(?i:pass(?:word|wd|phrase){_BLANK_HINT}|(?:token|secret|key){_BLANK_HINT}+(?:is:? +)?\S{{16}})"
        rf"|(?:setenv|ENV|configure set|config set) +[\w.:/-]*{_NAME_HINT}",
        _compile(rf"{_NAME}[ \t]++(?:is:? ++)?"),
        _after_space,
    ),
    # <password>x</password>, a ClassAd's <a n="Password"><s>x</s></a>, <name>password</name><value>x</value>
    Rule(
        "XML element",
        rf"{_NAME_HINT}{_QUOTE_HINT}*(?:>|&gt;|</name|&lt;/name)",
        _compile(
            rf"""{_NAME}(?:["']?>(?:<s>|<!\[CDATA\[)?|(?P<pair></name>\s{{0,40}}<value>))"""
            r"(?P<secret>(?:(?!\]\]>)[^<>])++)(?=</|\]\]>)"
        ),
        _element,
    ),
    # <property name="password" value="x"/>, Kubernetes' `name: DB_PASSWORD` and `value: x`, define('DB_PASSWORD', 'x')
    Rule(
        "name and value in two fields",
        rf"{_NAME_HINT}(?:{_QUOTE_HINT}|,|{_BLANK_HINT})+(?i:value)",
        _compile(rf"{_NAME}{_QUOTE}?,?\s{{0,40}}{_QUOTE}?(?<!\w)(?i:value){_QUOTE}? ?[=:] ?"),
        _labelled,
    ),
    Rule(
        "name and value as two arguments",
        r"(?:define|[Ss]etenv|putenv|setProperty)\(",
        _compile(rf"(?:define|[Ss]etenv|putenv|setProperty)\({_QUOTE}[\w.]{{0,60}}?{_NAME}{_QUOTE}, ?(?={_QUOTE})"),
        _labelled,
    ),
    # PASSWORD_ADMIN=x1y2z3, ("password", "x1y2z3"), "Password for ann: x1y2z3"
    Rule(
        "name near its value",
        rf"(?:PASSWORD|SECRET|TOKEN|API_KEY)_[A-Z_]+=|(?i:password for |(?:password|secret|token|key){_QUOTE_HINT}+,)",
        _compile(
            r"(?:PASSWORD|SECRET|TOKEN|API_KEY)_(?!ID|NAME|FILE|PATH|DIR|TYPE|UR[LI]|ARN|ALG|VERSION|TTL|EXP)"
            r"[A-Z_]{1,30}=|(?i:password for [\w.@'-]{1,60}: "
            rf"|\({_QUOTE}\w{{0,30}}(?:password|secret|token|api_?key){_QUOTE}, ?(?={_QUOTE}))"
        ),
        _if_mixed,
    ),
    # Python's auth=("ann", "x") and HTTPBasicAuth("ann", "x"); SQL's IDENTIFIED BY 'x'
    Rule(
        "login in code",
        r"(?i:auth ?=? ?\(|identified by )",
        _compile(rf"(?i:auth ?=? ?\({_QUOTE}[\w.@-]{{1,80}}{_QUOTE}, ?|identified by )(?={_QUOTE})"),
        _argument,
    ),
    # curl -u ann:x, smbclient -U ann%x
    Rule(
        "user and password as one argument",
        rf"-(?:[a-zA-Z]{{0,4}}[uU]|user)(?:[=,]|{_QUOTE_HINT}|{_BLANK_HINT})*[\w.@\\-]*[:%]",
        _compile(
            rf"(?<![\w-])(?:(?:-[sSfLkv]{{0,4}}[uU]|--(?:proxy-)?user){_GAP}|--(?:proxy-)?user=|-u(?=[\w.]++:\S++ ))"
            rf"(?P<opening>{_QUOTE}?)(?P<user>[\w.@\\-]{{0,80}}+)(?::|(?<=\w)%)(?![/\s\"'])"
        ),
        _login,
    ),
    # Programs that take a password after one letter. A job's Args lack the program, so `-u ann -pX` counts too.
    Rule(
        "MySQL's -p",
        rf"(?:mysql|mariadb|-u).*(?:{_QUOTE_HINT}|\s)-p\S",
        _compile(
            rf"(?:\b(?:mysql|mariadb)\w{{0,10}}{_SAME_COMMAND}-p|(?<![\w-])-u ?\w{{1,40}} -p(?![a-z]++ |\d++\b))(?!\s)"
        ),
        _argument,
    ),
    Rule(
        "other programs' password letters",
        r"sshpass|login\W.*-p|mongo|redis-cli|sqlcmd|ipmitool|zip\W.*-P|ldap(?:search|add|modify)",
        _compile(
            rf"\b(?:sshpass{_GAP}{_QUOTE}?-p{_GAP}?|(?:(?:(?:docker|podman|registry|az|oc) login|mongo\w{{0,7}})"
            rf"{_SAME_COMMAND}-p|redis-cli{_SAME_COMMAND}-a|(?:sqlcmd|ipmitool|zip|unzip){_SAME_COMMAND}-P"
            rf"|ldap(?:search|add|modify){_SAME_COMMAND}-w){_GAP})"
        ),
        _argument,
    ),
    Rule(
        "Authorization header",
        rf"(?i:authorization)(?:{_QUOTE_HINT}|\]|{_BLANK_HINT})*[=:,]",
        _compile(rf"(?i:authorization)(?:{_QUOTE}?\]?[ \t]*+(?:=>|[:=](?![=?!]))|{_QUOTE},(?= ?{_QUOTE}\w+ ))[ \t]*+"),
        _authorization,
    ),
    Rule(
        "bearer token",
        r"(?i:bearer)(?: +[\w~+/=\\-]{8}|%20|\+)",
        _compile(r"(?i:bearer)(?: ++(?=[\w~+/=-]{8})|%20|\+)(?P<secret>[\w.~+/=%-]++)"),
        _bearer,
    ),
    Rule(
        "Cookie header",
        rf"(?i:cookie)(?:{_QUOTE_HINT}|\])*(?: ?[:=]|{_BLANK_HINT}.*=)|curl\W.*-b ",
        _compile(
            rf"(?:(?i:cookie){_QUOTE}?\]? ?(?:=>|[:=]) *+|--cookie ++|\bcurl{_SAME_COMMAND}-b ++)"
            r"""(?P<secret>(?:[^\s"'<\\;]|; ?(?=\w)|(?<=Expires=...,) [\w: -]{1,30})*+)"""
        ),
        _cookies,
    ),
    # scheme://user:password@host, where the password may itself hold an @.
    Rule(
        "password in a URL",
        rf"{_SLASHES}[^/\s:]*:[^\s]+@",
        _compile(
            r"""://[^/\s:"'\[]{0,200}+:(?!\d{1,5}(?:[/?,]|\\/))(?P<secret>[^\s"<]{1,300}?)@(?![^/\s"'<,?]{0,300}@)"""
        ),
    ),
    # https://TOKEN@host
    Rule(
        "token as a URL's user",
        rf"{_SLASHES}[\w-]{{20}}[\w-]*[@:]",
        _compile(r"://(?P<secret>[\w-]{20,}+)(?=@|:x-oauth|:@)"),
        _if_random,
    ),
    # Azure's sig=, and the Signature= of S3, CloudFront and Google Cloud Storage.
    Rule(
        "signed URL",
        r"(?i:(?:[?&;]|u0026)sig=|signature=)",
        _compile(r"""(?i:(?:[?&;]|\\u0026)(?:sig|signature)|x-(?:amz|goog)-signature)=(?P<secret>[^\s"'&,;<>\\)]++)"""),
    ),
    # A URL inside another URL: %3Ftoken%3Dx
    Rule(
        "percent-encoded name and value",
        r"(?i:(?:password|secret|token|signature|sig|key)%3D)",
        _compile(r"(?i:(?:password|secret|token|signature|%26sig|api_?key)%3D)(?P<secret>(?:(?!%26)[\w.~%+-])++)"),
    ),
    # Whoever has the address can post.
    Rule(
        "webhook",
        r"hooks\.slack\.com|webhooks?\b|api\.telegram\.org",
        _compile(
            r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
            r"|\.webhook\.office\.com/webhookb2/|api\.telegram\.org/bot)(?P<secret>[\w/@:-]{8,}+)"
        ),
    ),
    # PEM, OpenSSH and PGP. Only the tail of a job's output is kept, so either marker may be missing.
    Rule("private key", "PRIVATE KEY", _compile(rf"BEGIN {_KEY_LABEL} ?-{{4,5}}"), _key_after),
    Rule("end of a private key", "PRIVATE KEY", _compile(rf"-{{4,5}} ?END {_KEY_LABEL}"), _key_before),
)
