"""Evaluate the ClassAd expressions that typed columns need."""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .. import limits

Numbers = Callable[[str], pa.DoubleArray]  # an attribute, by lower-case name, as a column of numbers

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?')
_NAME = re.compile(r"\b(?<![\d.])(?:my\.)?([a-z_]\w*+)(?!\s*\()")
# These would give another answer on every rebuild, or run text that no limit has seen.
_REFUSED = re.compile(r"\b(?:time|random|eval\w*|debug|userhome|usermap)\s*\(|\bcurrenttime\b")


def _mebibytes(kibibytes: pa.DoubleArray) -> pa.DoubleArray:
    return pc.floor(pc.divide(pc.add(kibibytes, 1023), 1024))


def _unrounded(column: Numbers, name: str) -> pa.DoubleArray:
    """The schedd rounds sizes up by as much as a quarter, and keeps the measured value in NAME_RAW."""
    return pc.coalesce(column(f"{name}_raw"), column(name))


def _default_memory(column: Numbers) -> pa.DoubleArray:
    return pc.coalesce(column("memoryusage"), _mebibytes(column("imagesize")))


# HTCondor's default expressions, which nearly every ad has. They are computed on whole columns, without the bindings.
STOCK: dict[str, Callable[[Numbers], pa.DoubleArray]] = {
    "((residentsetsize+1023)/1024)": lambda column: _mebibytes(_unrounded(column, "residentsetsize")),
    "((proportionalsetsizekb+1023)/1024)": lambda column: _mebibytes(column("proportionalsetsizekb")),
    "diskusage": lambda column: column("diskusage"),
    "ifthenelse(memoryusage=!=undefined,memoryusage,(imagesize+1023)/1024)": _default_memory,
    "ifthenelse(memoryusageisntundefined,memoryusage,(imagesize+1023)/1024)": _default_memory,
}


def stock(expression: str) -> Callable[[Numbers], pa.DoubleArray] | None:
    return STOCK.get(expression.lower().replace(" ", ""))


def references(expression: str) -> list[str]:
    return _NAME.findall(_STRING.sub('""', expression).lower())


def check_limits(expression: str, attributes: dict[str, str], depth: int = 0) -> int:
    """The expression's size with its references written out. Raises ValueError past a limit."""
    code = _STRING.sub('""', expression).lower()
    if _REFUSED.search(code):
        raise ValueError("it depends on more than the ad")
    nesting = max(accumulate((char in "([{") - (char in ")]}") for char in code), default=0)
    if max(depth, nesting) > limits.NESTING or re.search(r"[-+!~\s]{200}", code):
        raise limits.LimitError(f"it is circular or nested deeper than the limit of {limits.NESTING}")
    size = len(expression)
    for name in references(expression):
        if size <= limits.EXPRESSION_CHARS and name in attributes:
            size += check_limits(attributes[name], attributes, depth + 1)
    if size > limits.EXPRESSION_CHARS:
        raise limits.LimitError(f"it is longer than the limit of {limits.EXPRESSION_CHARS} characters")
    return size


def evaluate(expression: str, attributes: dict[str, str]) -> Any:
    """Evaluate an expression in an ad that has `attributes`. None if undefined. Raises ValueError with the reason."""
    check_limits(expression, attributes)
    try:
        import classad2
    except ImportError:
        raise ValueError("evaluating it needs the htcondor package") from None
    text = "".join(f"{name} = {value}\n" for name, value in {**attributes, "_value_": expression}.items())
    try:
        value = classad2.parseOne(text, classad2.ParserType.Old).eval("_value_")
    except (classad2.ClassAdException, KeyError, UnicodeError, OverflowError):
        raise ValueError("it is not a ClassAd expression") from None
    if value is classad2.Value.Error:
        raise ValueError("it evaluates to error")
    return None if value is classad2.Value.Undefined else value
