"""Take the text of a ClassAd expression apart: its clauses, the two sides of a comparison, the names that it uses."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from .. import limits

# Stands for the time of the sample wherever an expression asks the clock, so that a rebuild gives the same answer.
NOW = "_now_"

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_CLOCK = re.compile(rf"({_STRING})|(?<![\w.])(?:time\s*\(\s*\)|(?:my\.|target\.)?currenttime\b)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_STRING}|=\?=|=!=|[<>=!]=|&&|\|\||<<|>>>?|\bis(?:nt)?\b|[][(){{}}<>?&|^]", re.IGNORECASE)
_REFERENCE = re.compile(r"(?<![\w.])(?:(my|target)\.)?([a-z_]\w*+)(?!\s*\()")
_BARE_NAME = re.compile(r"(?:my\.)?([a-z_]\w*)")
_KEYWORDS = frozenset({"true", "false", "undefined", "error", "is", "isnt"})


class Reference(NamedTuple):
    scope: str  # my, target or empty
    name: str  # in lower case


class Comparison(NamedTuple):
    left: str
    operator: str
    right: str


def without_clock(expression: str) -> str:
    return _CLOCK.sub(lambda found: found[1] or NOW, expression)


@lru_cache(maxsize=50_000)
def references(expression: str) -> tuple[Reference, ...]:
    found = _REFERENCE.findall(re.sub(_STRING, '""', expression).lower())
    return tuple(Reference(scope, name) for scope, name in dict.fromkeys(found) if name not in _KEYWORDS)


def _outer_tokens(expression: str) -> Iterator[re.Match[str]]:
    """The operators outside all brackets, and the outermost closing brackets."""
    depth = 0
    for token in _TOKEN.finditer(expression):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0 and token[0][0] != '"':
            yield token


def _operators(expression: str) -> list[re.Match[str]]:
    return [token for token in _outer_tokens(expression) if token[0] not in ")]}"]


def _unwrapped(expression: str) -> str:
    expression = expression.strip()
    for _ in range(limits.NESTING):
        first = next(_outer_tokens(expression), None) if expression.startswith("(") else None
        if not first or first.end() != len(expression):
            break
        expression = expression[1:-1].strip()
    return expression


@lru_cache(maxsize=50_000)
def _split(expression: str, depth: int = 0) -> tuple[str, ...]:
    expression = _unwrapped(expression)
    operators = _operators(expression)
    ands = [token for token in operators if token[0] == "&&"]
    # Only these two bind less tightly than &&.
    if not ands or depth > limits.NESTING or any(token[0] in ("||", "?") for token in operators):
        return (expression,)
    starts, ends = [0, *(token.end() for token in ands)], [*(token.start() for token in ands), len(expression)]
    return tuple(part for at, end in zip(starts, ends, strict=True) for part in _split(expression[at:end], depth + 1))


def of_requirements(ad: Mapping[str, str]) -> list[str]:
    """Split an ad's Requirements at each && into clauses that must all be true.

    A clause that only names another expression, such as START, is replaced by that expression's clauses.
    """
    found, waiting, expanded = [], ["requirements"], set()
    while waiting:
        clause = waiting.pop()
        name = bare[1] if (bare := _BARE_NAME.fullmatch(clause.lower())) else ""
        is_expression = name == "requirements" or (name in ad and references(ad[name]))
        if is_expression and name not in expanded and len(ad[name]) <= limits.EXPRESSION_CHARS:
            expanded.add(name)
            waiting += reversed(_split(ad[name]))
        else:
            found.append(clause)
    return list(dict.fromkeys(found))


@lru_cache(maxsize=50_000)
def comparison(clause: str) -> Comparison | None:
    """None unless the clause is one comparison that is undefined when either side is."""
    operators = _operators(clause)
    if len(operators) != 1 or operators[0][0] not in ("<", "<=", ">", ">=", "==", "!="):
        return None
    [token] = operators
    return Comparison(clause[: token.start()].strip(), token[0], clause[token.end() :].strip())


def shown(clause: str) -> str:
    """The clause for a message: shortened, and in brackets if it needs them next to &&."""
    text = clause.replace(NOW, "time()")
    text = text if len(text) <= 300 else f"{text[:300]}..."
    return f"({text})" if any(token[0] in ("||", "?") for token in _operators(clause)) else text
