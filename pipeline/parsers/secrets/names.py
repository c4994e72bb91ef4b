"""Which names say that their value is a secret, and how surely."""

import re
from collections.abc import Sequence

from .rule import regex
from .values import ANY, LONG, MIXED, RANDOM, SCRAMBLED, Bar

# The end of every name that is worth judging: one of these words, and any words after it.
SUSPECT = (
    r"(?i:pass(?:words?|wd|phrase|code|in|out)?|pwd?|secrets?|token|keys?|cred(?:ential)?s?|authz?|signature"
    r"|jwt|macaroon|bearer|session_?id)(?:(?:[_A-Z0-9]|-\w)[\w-]{0,40}|\.value)?"
)
PASSWORD = regex(r"pass_?(?:words?|wd|phrase|code)(?:_|$)")

# These are searched for in a name's `words`. The first that is found decides; None is for names that hold no secret.
_BARS = {
    # It tells something about a secret, or the key is that of a table.
    r"_(?:ids?|names?|files?|path|dir|directory|type|ur[li]|arn|env|var|len|length|size|count|version|ttl|expiry"
    r"|subject|issuer|groups|scopes?|project"
    r"|policy|method|mode|format|prompt|field|stdin|fd|mgr|command|helper|required|authentication"
    r"|encryption|algorithm)$": None,
    r"(?:^|_)(?:public|pub|host|cache|sort|primary|foreign|partition|object|s3|row|group|idempotency|routing)_keys?$"
    r"|(?:page|next|continuation)_token$": None,
    # A switch or a count, or one of a language model's tokens.
    r"(?:^|_)(?:eos|bos|pad|unk|sep|cls|mask|start|end|stop|special|image|class|instance|unique|placeholder)_token$"
    r"|^(?:no|use|ask|prompt|show|skip|require|needs?|with|without|has|is|enable|disable|min|max|num)_": RANDOM,
    rf"{PASSWORD.pattern}|^pass(?:in|out)$|(?:^|_)(?:pwd?|creds?|token(?<!_token))$"
    r"|(?:secret|credentials?|authz|jwt|macaroon|oauth2_bearer)$"
    r"|(?:db|pg|ssh|sql|key|store|user|admin|root|login|mail|smtp|ftp|ldap|proxy|redis|mongo)_?(?:pass|pwd?)(?:_|$)"
    r"|(?:access|auth|api|refresh|bearer|session|security|secret|private|sci|id|hf|git\w*|vault|bot)_?token(?:_|$)"
    r"|(?:api|access|secret|private|priv|account|signing|encryption|master|license|subscription|auth|app|application"
    r"|client|consumer|session|storage|hmac|shared)_?keys?(?:_|$)": ANY,
    r"token$|(?:^|_)secret_": LONG,
    r"^token_": MIXED,
    r"(?:^|_)pass$": SCRAMBLED,  # data is processed in passes
    r"(?:^|_)(?:token_|key_|(?:keys?|auth|secrets|bearer|session_?id)$)|^(?:oauth_|x_\w+_)?signature$": RANDOM,
}
_PATTERNS = [(regex(pattern), bar) for pattern, bar in _BARS.items()]
_VARIANT = regex(r"(?:_?\d+|_(?:prod|production|dev|test|staging|old|new|value|string|data|b64|base64|hash))$")


def words_of(name: str) -> str:
    """`--dbPassword2` as `db_password`."""
    return _VARIANT.sub("", re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[ .-]", "_", name).lower().strip("_"))


def bar_of(words: str) -> Bar | None:
    return next((bar for pattern, bar in _PATTERNS if pattern.search(words)), None)


def name_pattern(names: Sequence[str]) -> str:
    """A regex, for Python and RE2, of the names in a setting. * is a wildcard, and - and _ are the same."""
    spelled = (re.sub(r"\\-|_", "[_-]", re.escape(name.lstrip("-+"))) for name in names)
    return "(?i:" + "|".join(re.sub(r"(?:\\\*)+", r"[\\w-]*", name) for name in spelled) + ")" if names else r"[^\s\S]"
