"""Secrets that are known by their place in a command or an HTTP header."""

import re

from . import values
from .rule import JUDGED_CHARS, Rule, Span, line_before, regex
from .values import BLANK_HINT, FILE, GAP, MIXED, PLACEHOLDER, QUOTE, QUOTE_HINT

_THEN = r"\b[^\n|;&]{0,200}?[ \"']"  # later in the same command
_BEFORE_PASSWORD = (
    # curl -u ann:x, smbclient -U ann%x
    rf"(?<![\w-])(?:(?:-[sSfLkv]{{0,4}}[uU]|--(?:proxy-)?user){GAP}|--(?:proxy-)?user=|-u(?=[\w.]++:\S++ ))"
    rf"(?P<login>{QUOTE}?)(?!\d+:)[\w.@\\-]{{0,80}}+(?::|(?<=\w)%)(?![/\s\"'])",
    rf"\b(?:mysql|mariadb)\w{{0,10}}{_THEN}-p(?!\s)|\bsshpass{GAP}{QUOTE}?-p{GAP}?",
    rf"\b(?:(?:(?:docker|podman|registry|az|oc) login|mongo\w{{0,7}}){_THEN}-p|redis-cli{_THEN}-a"
    rf"|(?:sqlcmd|ipmitool|zip|unzip){_THEN}-P|ldap(?:search|add|modify){_THEN}-w){GAP}",
    rf"(?i:auth ?=? ?\({QUOTE}[\w.@-]{{1,80}}{QUOTE}, ?|identified by )(?={QUOTE})",  # Python's requests, and SQL
)
_USER = rf"(?<![\w-])(?:-[uU]|--?user(?:name)?|--login)(?:=|{GAP}){QUOTE}?[A-Za-z$][\w.@(){{}}-]*+(?<!\.py)"
_USER_ANYWHERE, _USER_JUST_BEFORE = regex(_USER), regex(rf"(?:{_USER}|(?<!\S)-u\w+){GAP}{QUOTE}?\Z")
_SCHEME = regex(r"(?i:basic|bearer|token|digest|negotiate|ntlm|oauth|api-?key)(?: +|$)|[A-Z][\w-]{1,20} (?=\S{12})")
_CREDENTIALS = regex(r"""(?:[\w-]++=(?:"[^"\n]*+"(?!\w)|[^\s,"'<\\=]++)(?:, *(?=[\w-]+=))?)++|[^\s"'<\\,;)\]]++""")
_COOKIES = regex(r"""[\w.%-]{1,200}+=(?:[^\s"'<\\;]|; ?(?=\w)|(?<=Expires=...,) [\w: -]{1,30})++""")


def _password(found: re.Match[str], text: str) -> Span | None:
    value, line = values.value_at(found, text), line_before(text, found.start())
    if not value or value.written.startswith("-") or PLACEHOLDER.fullmatch(value.written):
        return None
    is_other_u = found["login"] is not None and re.search(r"\b(?:docker|podman|rsync|sort|cp) (?!.*curl)", line)
    return None if is_other_u else values.whole(found, value, is_in_quotes=found["login"] == "'")


def _beside_user(found: re.Match[str], text: str) -> Span | None:
    """A job's arguments lack the program, so -p counts wherever a user is named too, unless it is a port or a file."""
    before = re.split(r"[|;&] ", line_before(text, found.start()))[-1]
    after = re.split(r"[|;&] |\n", text[found.end() : found.end() + JUDGED_CHARS])[0]
    is_next, value = _USER_JUST_BEFORE.search(before), values.value_at(found, text)
    if not value or not (is_next or _USER_ANYWHERE.search(f"{before} {after}")):
        return None
    if any(re.fullmatch(other, value.written) for other in (PLACEHOLDER, FILE, r"-.*|\d{1,5}(?:[.:,][\d.:,e-]*)?")):
        return None
    is_sure = is_next and found["gap"] and not re.search("mysql|squeue|sacct", before)  # a database or a partition
    return values.whole(found, value) if is_sure or MIXED.is_met_by(value.written) else None


def _header(found: re.Match[str], text: str) -> Span | None:
    """Cookies, or the credentials after "Authorization" or "Bearer". A scheme before them, such as "Basic", stays."""
    if not (value := values.value_at(found, text)):
        return None
    scheme = _SCHEME.match(text, value.start, value.end if value.is_quoted else len(text))
    rest = (_COOKIES if found["cookie"] else _CREDENTIALS).match(text, scheme.end() if scheme else value.start)
    if not rest or any(other.fullmatch(rest[0][:JUDGED_CHARS]) for other in (PLACEHOLDER, values.MESSAGE_WORD)):
        return None
    is_name = FILE.fullmatch(value.written) or values.DAG_LINE.match(line_before(text, found.start()))
    is_sure = found["cookie"] or scheme or (MIXED.is_met_by(value.written) and not is_name)
    return Span(rest.start(), value.end if value.is_quoted else rest.end()) if is_sure else None


def _environment(found: re.Match[str], text: str) -> Span | None:
    start, end = found.span(found.lastgroup or 0)
    return Span(start, end, is_certain=True) if "=" in text[start:end] else None


RULES = (
    Rule(
        rf"-(?:[a-zA-Z]{{0,4}}[uU]|user)(?:[=,]|{QUOTE_HINT}|{BLANK_HINT})*[\w.@\\-]*[:%]|(?:mysql|mariadb|login\W).*-p"
        r"|sshpass|mongo|redis-cli|sqlcmd|ipmitool|zip\W.*-P|ldap(?:search|add|modify)"
        r"|(?i:auth ?=? ?\(|identified by )",
        regex("|".join(_BEFORE_PASSWORD)),
        _password,
    ),
    Rule(
        r"-(?:[uU]|user|username|login)\W.*\W-[pP]|-u\w+\W+-[pP]|-[pP].*-(?:[uU]|user|username|login)\W",
        regex(rf"(?<![\w-])-[pP](?P<gap>=|{GAP})?"),
        _beside_user,
    ),
    Rule(
        rf"(?i:(?:authorization|cookie)(?:{QUOTE_HINT}|\]|{BLANK_HINT})*[=:,]|bearer +\S{{6}})|--cookie |curl\W.*-b ",
        regex(
            rf"(?i:authorization|(?P<cookie>cookie|\bcurl{_THEN}-b(?= )))(?:{QUOTE}?\]?[ \t]*+(?:=>|[:=](?![=?!]))"
            rf"|{QUOTE},(?= ?{QUOTE}\w+ )|(?<=--cookie) |(?<=-b) )[ \t]*+|(?i:bearer) ++"
        ),
        _header,
    ),
    # Like a job's environment, DAGMan's is never stored.
    Rule(
        r"(?i:-insert_env|ENV[ \t]+SET[ \t])",
        regex(
            r"(?i)^[ \t]*+ENV[ \t]++SET[ \t](?P<in_dag>.*)|-insert_env(?:"
            r'"\n.{0,100}?argv\[\d+\] == "(?P<in_dagman_out>.*)"'
            r"""|["'], ?["'](?P<in_list>(?:\\.|[^"'\n\\])*+)"""
            r"""|[ \t]++(?P<argument>(?:\\.|'[^'\n]*+'|"[^"\n]*+"|\S)++))"""
        ),
        _environment,
    ),
)
