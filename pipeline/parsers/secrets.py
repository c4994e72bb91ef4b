"""What is never stored: secret attributes, and secrets inside any text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .text import matches, patch

MASK = "***"

SECRET_ATTRIBUTES = (
    r"(?:Child|Paired|Preempting|Extra)?ClaimIds?",
    "ClaimIdList",
    "Capability",
    "TransferKey",
    r"_condor_priv\w*",
    r"(?:\w+_|Orig)?Environment",
    r"(?:SUBMIT_|Orig_?)?Env",
    r"EC2UserData",
)
SECRET_WORD = r"(?:password|passwd|passphrase|secret|token|api_?key|(?:access|secret|private)_?key)"

_KEY = rf"(?:{SECRET_WORD}|signature|authz|credential)"
_VALUE = r"""[^\s"'&,;<\\]+"""
_SWITCH = r"(?i)(= *)((?:true|false|undefined)(?:[\s;)]|$))"
# Group 1 of each pattern is kept and the rest masked. These run in RE2, in linear time.
PATTERNS = (
    r"(#\d+#\d+#)(?:\[[^\]\n]*\])?[0-9A-Za-z]{8,}",  # the private half of a claim id
    r"()eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",  # IDTOKENS and SciTokens
    r"(?i:(authorization\W{1,6}bearer +))[\w.~+/=-]+",
    r"(?i:(bearer +))[\w~+/=-]{20}[\w.~+/=-]*",
    r"""(://[^/\s:@"]+:)[^/\s"]+\b@""",
    rf'(?i:({_KEY} *= *"))[^"\n]*[^"\n\\]',
    rf"""(?i:({_KEY}(?:=| +=) *(?:\\"|&quot;|')?))[^\s"'&,;<\\=?!\x00][^\s"'&,;<\\]*""",
    rf"""(?i:((?:password|passwd|secret)\\?"?: *\\?"?)){_VALUE}""",
    rf"(?i:(--(?:[a-z]+-)*{SECRET_WORD} +'?)){_VALUE}",
)
# Cheap to search for, and present wherever one of PATTERNS matches.
HINT = rf"#\d+#\d+#[\[0-9A-Za-z]|eyJ|://[^/\s:@]+:[^/\s]+@|(?i:bearer |{_KEY})"


def attribute_pattern(also: tuple[str, ...]) -> str:
    """Matches the names of attributes to drop; in `also`, * stands for anything."""
    extra = (re.escape(name).replace(r"\*", r"\w*") for name in also)
    return "(?i:" + "|".join((*SECRET_ATTRIBUTES, *extra)) + ")"


def mask_column(texts: pa.StringArray, among: np.ndarray | None = None) -> pa.StringArray:
    """The same array if nothing needed masking. `among` limits the search to those indices."""
    suspects = np.flatnonzero(matches(texts, HINT)) if among is None else among[matches(texts.take(among), HINT)]
    if not len(suspects):
        return texts
    # A switch is no secret. RE2 cannot look ahead, so a NUL, which no decoded text has, shields it.
    masked = pc.replace_substring_regex(texts.take(suspects), _SWITCH, "\\1\0\\2")
    for pattern in PATTERNS:
        masked = pc.replace_substring_regex(masked, pattern, r"\1" + MASK + "@" * pattern.endswith("@"))
    return patch(texts, suspects, pc.replace_substring(masked, "\0", ""))


def mask(text: str) -> str:
    return str(mask_column(pa.array([text], pa.string()))[0].as_py())


def mask_attributes(texts: pa.StringArray, names: str) -> pa.StringArray:
    """Mask the attributes that `names` matches wherever text embeds an ad, in any of its three forms."""
    forms = (
        (rf"(?m)^([^\n=]*[\s+.]|)({names}[ \t]*=[ \t]*)(?:.*\\\n)*.*$", rf'\1\2"{MASK}"'),
        (rf'(<a n="{names}"><s>)[^<]*', rf"\1{MASK}"),
        (rf'("{names}": *")(?:[^"\\]|\\.)*', rf"\1{MASK}"),
    )
    for pattern, replacement in forms:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def mask_file(text: str, also: tuple[str, ...] = ()) -> str:
    """For a submit file, DAG, log or a job's output."""
    column = mask_attributes(pa.array([text], pa.string()), attribute_pattern(also))
    column = pc.replace_substring_regex(column, r"(?im)^([ \t]*ENV[ \t]+SET[ \t]).*$", rf"\1{MASK}")
    return str(mask_column(column)[0].as_py())
