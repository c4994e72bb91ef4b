"""ClassAds in JSON and XML: find them, and read each into a dict."""

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree import ElementTree

import orjson

from . import limits
from .text import decode

_XML_TAG = re.compile(r"</?c>")
_JSON_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[{}]')
_XML_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_BACKSLASH_OR_BYTE = re.compile(r"\\\\|\\(?=x)")
_JSON_DECODER = json.JSONDecoder(strict=False)

Spans = Callable[[bytes], Iterator[slice]]  # gives the bytes of each top-level record that has ended


class Expression(str):
    """A value that is a ClassAd expression, not a string."""


def json_end(text: str, start: int) -> int | None:
    """Where the object that opens at `start` ends; None if it has not."""
    try:
        return _JSON_DECODER.raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        return _balanced_end(text, start, _JSON_TOKEN, "{", "}")


def _balanced_end(text: str, start: int, tokens: re.Pattern[str], opener: str, closer: str) -> int | None:
    """Where the element that opens at `start` closes, or where the next record begins if it never does."""
    depth = 0
    for token in tokens.finditer(text, start):
        if token[0] == opener:
            # HTCondor indents nested ads, so an opener in the first column begins a new record.
            if depth and text[token.start() - 1] == "\n":
                return token.start()
            depth += 1
        elif token[0] == closer:
            depth -= 1
            if not depth:
                return token.end()
    return None


def _spans(data: bytes, opener: re.Pattern[str], end_of: Callable[[str, int], int | None]) -> Iterator[slice]:
    text = data.decode("latin-1")  # one character a byte
    end: int | None = 0
    while end is not None and (found := opener.search(text, end)):
        if (end := end_of(text, found.start())) is not None:
            yield slice(found.start(), end)


def xml_spans(data: bytes) -> Iterator[slice]:
    return _spans(data, re.compile("<c>"), lambda text, start: _balanced_end(text, start, _XML_TAG, "<c>", "</c>"))


def json_spans(data: bytes) -> Iterator[slice]:
    return _spans(data, re.compile(r'\{\s*"'), json_end)


def _check_depth(depth: int) -> None:
    if depth > limits.NESTING:
        raise limits.LimitError(f"nested deeper than the limit of {limits.NESTING}")


def _from_xml(element: ElementTree.Element, depth: int = 0) -> Any:
    _check_depth(depth)
    text = element.text or ""
    match element.tag:
        case "c":
            return {item.get("n", ""): _from_xml(item[0], depth + 1) for item in element if len(item)}
        case "l":
            return [_from_xml(item, depth + 1) for item in element]
        case "s":
            return text
        case "b":
            return element.get("v") in ("t", "true")
        case "un":
            return None
        case "er":
            return Expression("error")
        case "r" if re.fullmatch(r"(?i)-?inf|nan", text):
            return Expression(f'real("{text}")')
        case _:
            return Expression(text.strip())


def _encodable(text: str) -> str:
    """Escape lone surrogates, which JSON can hold but UTF-8 cannot."""
    return decode(text.encode("utf-8", "backslashreplace"))


def _from_json(value: Any, depth: int = 0) -> Any:
    _check_depth(depth)
    if isinstance(value, dict):
        return {_encodable(name): _from_json(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_from_json(item, depth + 1) for item in value]
    if not isinstance(value, str):
        return value
    value = _encodable(value)
    return Expression(value[6:-2]) if value.startswith("/Expr(") and value.endswith(")/") else value


def _json(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        # A user's attribute can put a control character or half a surrogate pair into HTCondor's JSON. It can also
        # put in a byte that is not UTF-8, which `decode` has made \xNN. That is no escape of JSON's, so it gets one.
        return _JSON_DECODER.decode(_BACKSLASH_OR_BYTE.sub(r"\\\\", text))


def read(text: str) -> dict[str, Any]:
    """One element as a dict. Raises ValueError. No DTD reaches the XML parser, so no entity expands."""
    try:
        if text.startswith("<c>"):
            return dict(_from_xml(ElementTree.fromstring(_XML_FORBIDDEN.sub("?", text))))
        return dict(_from_json(_json(text)))
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from None
    except RecursionError:
        raise limits.LimitError(f"nested deeper than the limit of {limits.NESTING}") from None


def unparse(value: Any) -> str:
    """A value as `-long` output writes it."""
    match value:
        case None:
            return "undefined"
        case bool():
            return str(value).lower()
        case Expression():
            return value.replace("\n", " ")
        case str():
            return '"' + value.replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'
        case list():
            return "{ " + ",".join(map(unparse, value)) + " }"
        case dict():
            return "[ " + "; ".join(f"{name} = {unparse(item)}" for name, item in value.items()) + " ]"
        case float() if not math.isfinite(value):
            return f'real("{value}")'
        case _:
            return repr(value)
