"""Ads as `-long:new` writes them: `[ Name = value; ... ]`, with C's escapes in strings."""

import re
from collections.abc import Iterator
from typing import Any

from ..markup import Expression
from ..text import decode

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_TOKEN = re.compile(rf"{_STRING}|[\[\];]")
_BYTES_TOKEN = re.compile(_TOKEN.pattern.encode())
_ESCAPE = re.compile(rb"\\(?:([0-3]?[0-7]{1,2})|(.))")
_ESCAPED = {b"n": b"\n", b"t": b"\t", b"r": b"\r", b"a": b"\a", b"b": b"\b", b"f": b"\f", b"v": b"\v"}


def spans(data: bytes) -> Iterator[slice]:
    """The bytes of each ad that has ended, or that the next one has cut short."""
    depth = start = 0
    for token in _BYTES_TOKEN.finditer(data):
        if token[0] == b"[":
            # HTCondor indents nested ads, so a bracket in the first column begins a new one.
            if depth and data[token.start() - 1] == ord("\n"):
                yield slice(start, token.start())
                depth = 0
            start = start if depth else token.start()
            depth += 1
        elif token[0] == b"]" and depth:
            depth -= 1
            if not depth:
                yield slice(start, token.end())


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if escape[1] else _ESCAPED.get(escape[2], escape[2])


def _value(written: str) -> Any:
    if re.fullmatch(_STRING, written):
        return decode(_ESCAPE.sub(_unescaped, written[1:-1].encode()))
    return Expression(re.sub(r"\s*\n\s*", " ", written))


def read(text: str) -> dict[str, Any]:
    ad, depth, start = {}, 0, 1
    for token in _TOKEN.finditer(text):
        depth += (token[0] == "[") - (token[0] == "]")
        if depth == 0 or (depth == 1 and token[0] == ";"):
            name, equals, written = text[start : token.start()].partition("=")
            start = token.end()
            if equals:
                ad[name.strip()] = _value(written.strip())
    if depth:
        raise ValueError("it has no closing bracket")
    return ad
