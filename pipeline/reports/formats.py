"""Rows as JSON and CSV, and text that is safe to show."""

import csv
import itertools
import math
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any

import orjson

# Control characters other than newline and tab, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


def escape_controls(text: str) -> str:
    """A job's output must not drive the terminal. Colours are dropped, and other controls spelt out."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), _COLOUR.sub("", text))


def _as_json_value(value: Any) -> Any:
    match value:
        case date() | time():
            return value.isoformat()
        case Decimal():
            return int(value) if value == int(value) else orjson.Fragment(f"{value:f}")
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {str(key): _as_json_value(item) for key, item in value.items()}
        case list() | tuple():
            return [_as_json_value(item) for item in value]
        case int() if abs(value) >= 1 << 63:
            return orjson.Fragment(str(value))
        case None | str() | int():
            return value
        case _:
            return str(value)


def _escaped(found: re.Match[str]) -> str:
    units = found[0].encode("utf-16-be").hex()
    return "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))


def to_json(value: Any, is_indented: bool = False) -> str:
    """In ASCII, so that it is exact in any locale and no control character reaches a terminal."""
    text = orjson.dumps(_as_json_value(value), option=orjson.OPT_INDENT_2 if is_indented else None).decode()
    return re.sub(r"[^\x00-\x7e]", _escaped, text)


def write_json(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    keys: list[str] = []
    for name in columns:  # a query can give two columns one name
        keys.append(next(key for n in itertools.count() if (key := f"{name}_{n}" if n else name) not in keys))
    sys.stdout.write("[")
    for at, row in enumerate(rows):
        sys.stdout.write((",\n " if at else "") + to_json(dict(zip(keys, row, strict=True))))
    sys.stdout.write("]\n")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, dict | list | tuple):
        return to_json(value)
    if isinstance(value, Decimal):
        return f"{value:f}"
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else _as_json_value(value)
    text = escape_controls(value)
    # A spreadsheet would run these as formulas.
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t") else text


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, columns))
    writer.writerows(map(_csv_cell, row) for row in rows)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Figure(str):
    """A number that is already in words, such as a duration or an amount of money. Tables align it as a number."""


def duration(seconds: float | None) -> Figure:
    """In at most two units, such as "10 h 50 min". The SQL macro duration_text gives the same words."""
    if seconds is None or not math.isfinite(seconds):
        return Figure("-")
    size = abs(float(seconds))
    # Round to the smaller unit before dividing, so that 59 min 59.7 s becomes 1 h and not 60 min.
    if size < 10:
        tenths = math.floor(size * 10 + 0.5)
    else:
        step = 1 if size < 3600 else 60 if size < 86400 else 3600
        tenths = math.floor(size / step + 0.5) * step * 10
    amounts = {"d": tenths // 864000, "h": tenths // 36000 % 24, "min": tenths // 600 % 60, "s": tenths % 600 / 10}
    words = " ".join(f"{amount:g} {unit}" for unit, amount in amounts.items() if amount)
    return Figure("0 s" if not words else f"-{words}" if seconds < 0 else words)


# By the end of a column's name: the unit to show in its heading. Seconds and rates carry theirs in each cell.
_UNITS = {"_seconds": "", "_mb": " (MiB)", "_kb": " (KiB)", "_gib_hours": " (GiB h)", "_bytes": " (bytes)"}


def heading(column: str) -> str:
    suffix = next((suffix for suffix in _UNITS if column.endswith(suffix)), "")
    return column.removesuffix(suffix).removeprefix("is_").replace("_", " ") + _UNITS.get(suffix, "")


def in_unit(value: Any, column: str) -> Any:
    """Format a value by the suffix of its column: seconds as a duration, and a rate or share in percent."""
    if column.endswith("_seconds"):
        return duration(value)
    return f"{value:.1%}" if value is not None and column.endswith(("_rate", "_share")) else value


def cell(value: Any) -> str:
    """A value for people to read."""
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case float() | Decimal():
            size = abs(float(value))
            return f"{value:.2g}" if 0 < size < 0.1 else f"{value:.{2 if size < 100 else 1}f}".rstrip("0").rstrip(".")
        case list():
            return ", ".join(map(cell, value)) or "-"
        case date() if hasattr(value, "hour"):
            return value.strftime("%Y-%m-%d %H:%M:%S")
        case _:
            return escape_controls(str(value))
