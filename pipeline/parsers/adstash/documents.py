"""Turn a document of condor_adstash back into the ad that it was made from, as far as that can be done.

adstash evaluates every expression. It gives the attributes that it does not know a lower-case name and a string for a
value, flattens nested ads to `Outer.Inner`, and adds attributes of its own.
"""

import re
from contextlib import suppress
from typing import Any

from .. import markup
from ..markup import Expression

# The one attribute that we add. It has adstash's word for where it read the ad, such as "schedd_history".
SOURCE = "AdstashSource"

_ADDED = re.compile(r"RecordTime|ScheddName|StartdSlot|StartdName|Status|Universe|_id|@.*|metadata(?:\..*)?")
_CUT_SHORT = "..."
# How Python prints the values undefined and error, which differs between its versions.
_NO_VALUE = re.compile(r"(?i)(?:[\w.]*\.)?(?:undefined|error)|[12]")
_DEFAULT_USAGE = Expression("((ResidentSetSize + 1023) / 1024)")
_DEFAULT_REQUEST = Expression("ifthenelse(MemoryUsage =!= undefined,MemoryUsage,(ImageSize + 1023) / 1024)")


def _typed(text: str) -> Any:
    """The value that Python prints as `text`. So "1.10" and "007" stay strings."""
    if text in ("True", "False"):
        return text == "True"
    if text[-1:].isdigit():
        for kind in (int, float):
            with suppress(ValueError):
                if str(number := kind(text)) == text:
                    return number
    return text


def _attribute(name: str, value: Any) -> tuple[str, Any]:
    if type(value) is not str:
        return name, value
    if name.endswith("_EXPR"):  # it could not be evaluated
        kept = value if value.endswith(_CUT_SHORT) else Expression(value)
        return name.removesuffix("_EXPR"), None if _NO_VALUE.fullmatch(value) else kept
    if name.endswith("_STRING"):  # it was not of the type that adstash expects
        return name.removesuffix("_STRING"), value
    return name, _typed(value) if name.islower() or "." in name else value


def _mebibytes(kibibytes: Any) -> int | None:
    return (kibibytes + 1023) // 1024 if isinstance(kibibytes, int) else None


def _restore_memory_formulas(ad: dict[str, Any]) -> None:
    """Put back HTCondor's default formulas where they give the document's numbers.

    As plain numbers, a usage that the schedd has rounded up would pass for exact, and a default for the user's request.
    """
    request, usage = ad.get("RequestMemory"), ad.get("MemoryUsage")
    default = _mebibytes(ad.get("ImageSize")) if usage is None else usage
    # A job that used all of a slot of the requested size was held to its request, which is thus no formula.
    if request and request == default and request != ad.get("MemoryProvisioned"):
        ad["RequestMemory"] = _DEFAULT_REQUEST
    if usage and usage == _mebibytes(ad.get("ResidentSetSize")):
        ad["MemoryUsage"] = _DEFAULT_USAGE


def _as_ad(document: dict[str, Any]) -> dict[str, Any]:
    ad: dict[str, Any] = {}
    spellings: dict[str, str] = {}  # a document may have one attribute under two
    for written in document.items():
        name, value = _attribute(*written)
        if value is None or _ADDED.fullmatch(written[0]):
            continue
        name, _, inner = name.partition(".")
        name = spellings.setdefault(name.lower(), name)
        if not inner:
            ad.setdefault(name, value)
        elif isinstance(nested := ad.setdefault(name, {}), dict):
            nested[inner.replace(".", "_")] = value
    _restore_memory_formulas(ad)
    metadata = document.get("metadata")
    source = metadata.get("condor_adstash_source") if isinstance(metadata, dict) else None
    return ad | {SOURCE: source or document.get("metadata.condor_adstash_source") or "unknown"}


def read(text: str) -> dict[str, Any]:
    """The ad in a JSON object, which is a hit, a document, or an ad as HTCondor writes it. Raises ValueError."""
    record = markup.read(text)
    if isinstance(document := record.get("_source"), dict):
        return _as_ad(document)
    if "_index" in record and "_id" in record and "RecordTime" not in record:
        raise ValueError("the hit has no _source; search again without turning that off")
    return _as_ad(record) if "RecordTime" in record and "ScheddName" in record else record
