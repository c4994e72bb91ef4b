"""Secrets that are known by their own shape, whatever name they have."""

import re

from .rule import Rule, Span, regex
from .values import PLACEHOLDER, RANDOM

# How the tokens of GitHub, GitLab, Slack, Google, OpenAI, dCache and others begin.
_PREFIX = (
    r"gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt|cbt|oas|soat)-|xox[a-z]-|xapp-\d-|AIza|ya29\.|GOCSPX-|1//0|dckr_pat_"
    r"|sk-(?:proj|ant|svcacct|admin|or)-|[sr]k_(?:live|test)_|whsec_|pypi-Ag|hv[sbr]\.|do[opr]_v1_|shp(?:at|ss|ca|pa)_"
    r"|wandb_v1_|glsa_|ATATT3|AGE-SECRET-KEY-1|MDA[A-Za-z0-9]{2,3}(?:xvY2F0aW9u|2NhdGlvbi)"
)
# Ordinary names can begin in these ways too, so more must follow.
_SHORT_PREFIX = (
    r"(?:sk-|hf_|api_org_|npm_|gsk_|pypi-|dapi|glc_)[A-Za-z0-9]{20}|SG\.[\w-]{16,40}\.|A(?:KI|SI|BI|CC)A[A-Z0-9]{16}\b"
)
# For each shape, its hint and its pattern. The pattern's only group is the secret.
_SHAPES = {
    # A claim id is <address>#start#sequence#secret: the last part lets its holder use the slot.
    r"#\d+#\d+#[\[0-9A-Za-z]": r"#\d++#\d++#((?:\[[^\]\n#]*+\])?[0-9A-Za-z]{8,})",
    # A JSON web token: HTCondor's IDTOKENS, SciTokens and most OAuth tokens.
    "eyJ": r"(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+(?:\.[\w-]{16,}+){0,2})|eyJ[\w-]*+",
    rf"{_PREFIX}|{_SHORT_PREFIX}": r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%\w\w))"
    rf"((?:(?:{_PREFIX})[\w.%=+/-]{{10}}|{_SHORT_PREFIX})(?:\.?[\w%=+-])*+)",
    # scheme://user:password@host, where the password may itself hold an @; and https://TOKEN@host
    r":\\*/\\*/(?:[^/\s:]*:\S+@|[\w-]{20,}[@:])": r"://(?P<user>[\w-]{20,}+)(?=@|:x-oauth|:@)"
    r"""|://[^/\s:"'\[]{0,200}+:(?!\d{1,5}(?:[/?,]|\\/))([^\s"<]{1,300}?)@(?![^/\s"'<,?]{0,300}@)""",
    # A signed URL: Azure's sig=, and the Signature= of S3, CloudFront and Google Cloud Storage.
    r"(?i:(?:[?&;]|u0026)sig=|signature=)": r"(?i:(?:[?&;]|\\u0026)(?:sig|signature)|x-(?:amz|goog)-signature)="
    r"""([^\s"'&,;<>\\)]++)""",
    # A URL or a header inside a URL: %3Ftoken%3Dx
    r"%3[Dd]|(?i:bearer)[%+]": r"(?i:(?:password|secret|token|signature|%26sig|api_?key)%3D|bearer(?:%20|\+))"
    r"((?:(?!%26)[\w.~%+-])++)",
    # Whoever has a webhook's address can post.
    r"hooks\.slack\.com|webhook|api\.telegram\.org": r"(?:hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/"
    r"|\.webhook\.office\.com/webhookb2/|api\.telegram\.org/bot)([\w/@:-]{8,}+)",
}

_KEY_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?"
_KEY_CHARS = 20_000
_KEY_BREAK, _KEY_CHAR = r"(?:\s|\\+[nr])", r"(?:[A-Za-z0-9+/=]|\\/)"
_KEY_FORWARDS = regex(
    rf'(?:(?!----|\n\.\.\.\n)[^"<]){{1,{_KEY_CHARS}}}+(?=-{{4,5}} ?END)'
    # Without its end: headers, full lines, and a last line that was cut.
    rf"|(?:{_KEY_BREAK}*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\\"<]{{0,200}}|{_KEY_CHAR}{{16,}}+))*+"
    rf"(?:{_KEY_BREAK}++{_KEY_CHAR}{{1,15}}+(?=\s*\Z|[\"'<]))?"
)
# The same lines read from right to left: a short last line, a checksum, full lines, and a first line that was cut.
_KEY_BACKWARDS = regex(r"\s*+(?:[\w+/=\\]{1,15}+\s++){0,2}(?:[\w+/=\\]{16,}+\s*+)*+(?:[\w+/=\\]++\Z)?")


def _only_group(found: re.Match[str], text: str) -> Span | None:
    start, end = found.span(found.lastindex) if found.lastindex else (0, 0)
    is_harmless = PLACEHOLDER.fullmatch(text, start, end) or (found["user"] and not RANDOM.is_met_by(found["user"]))
    return None if is_harmless else Span(start, end, is_certain=True)


def _private_key(found: re.Match[str], text: str) -> Span | None:
    """PEM, OpenSSH and PGP. Only the tail of a job's output is kept, so either marker may be missing."""
    if found["begin"]:
        body = _KEY_FORWARDS.match(found.string, found.end())
        is_key = body and re.search(r"[A-Za-z0-9+/]{16}|[A-Z0-9]\w{0,16}[A-Z0-9]", body[0])
        return Span(*body.span(), is_certain=True) if body and is_key else None
    end = found.start()
    body = _KEY_BACKWARDS.match(found.string[max(end - _KEY_CHARS, 0) : end][::-1])
    if body and (re.search(r"[\w+/]{16}", body[0]) or (body.end() == end and len(body[0].split()) == 1)):
        return Span(end - body.end(), end, is_certain=True)
    return None


RULES = (
    Rule("|".join(_SHAPES), regex("|".join(_SHAPES.values())), _only_group),
    Rule("PRIVATE KEY", regex(rf"(?P<begin>BEGIN {_KEY_LABEL} ?-{{4,5}})|-{{4,5}} ?END {_KEY_LABEL}"), _private_key),
)
