"""Any attribute of a batch of ads, as a typed column."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..scanner.lines import RecordLines, by_name, lines_of
from ..text import Problem, integers, mask_of, matches, numbers, offsets_of, patch, pick, slices, whole_numbers
from . import expressions
from . import lines as ad_lines

_STRING = r'^"(?:[^"]|\\")*"$'
# The parts of a GlobalJobId that stand in for these attributes. Old versions put the time before the job's number.
_IN_GLOBAL_ID = {"clusterid": r"#(?P<id>\d+)\.\d+(?:#\d*)?$", "procid": r"#\d+\.(?P<id>\d+)(?:#\d*)?$"}
_LAST_SECOND = 253_402_300_799  # of the year 9999


def _as_number(value: Any) -> float:
    if isinstance(value, int | float) and np.isfinite(float(value)):
        return float(value)
    raise ValueError("it is not a number")


def _as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ",".join(value)
    if isinstance(value, str | int | float):
        return str(value).lower() if isinstance(value, bool) else str(value)
    raise ValueError("it is not a string")


class Ads:
    """A batch of ads, from which any attribute can be read as a column, by its name in lower case.

    A value of the wrong type becomes null, and is noted in `problems`.
    """

    def __init__(self, texts: pa.StringArray, lines: RecordLines | None = None) -> None:
        lines = lines or lines_of(texts)
        parsed = ad_lines.parse(lines.distinct)
        self.texts, self.count = texts, len(texts)
        self.problems: list[Problem] = []
        self.names = {name: index for index, name in enumerate(parsed.names.to_pylist())}
        self._left_out = self.names.pop("", None)  # lines that the cutting has dropped are empty, and so is their name
        # Both the lines and the distinct values are sorted by name, so that an attribute is a slice of each.
        self._in_order, self._lines = lines, by_name(lines, parsed.name_ids, len(parsed.names))
        order = pc.sort_indices(parsed.name_ids).to_numpy()
        self._value_starts = np.searchsorted(parsed.name_ids[order], np.arange(len(parsed.names) + 1))
        self._places = np.empty(len(order), np.int32)
        self._places[order] = np.arange(len(order))
        values = slices(parsed.distinct.buffers()[2], parsed.value_starts, offsets_of(parsed.distinct)[1:])
        self._values = pc.ascii_trim_whitespace(values).take(order)
        self._cache: dict[tuple[str, str], Any] = {}

    def _cached(self, kind: str, name: str, compute: Callable[[str], Any]) -> Any:
        if (kind, name) not in self._cache:
            self._cache[kind, name] = compute(name)
        return self._cache[kind, name]

    def _find(self, name: str) -> tuple[pa.StringArray, np.ndarray]:
        """The attribute's distinct values as written, and each ad's index among them or -1."""
        index = np.full(self.count, -1)
        if name not in self.names:
            return pa.array([], pa.string()), index
        at = self.names[name]
        lines, (first, end) = slice(*self._lines.starts[at : at + 2]), self._value_starts[at : at + 2]
        # Of an attribute that an ad has twice, the later value wins.
        index[self._lines.ads[lines]] = self._places.take(self._lines.ids[lines]) - first
        return self._values[first:end], index

    def has(self, name: str) -> np.ndarray:
        return np.asarray(self._cached("found", name, self._find)[1] >= 0)

    def only(self, is_wanted: np.ndarray) -> "Ads":
        return Ads(self.texts.filter(is_wanted), self._in_order.only(is_wanted))

    def _left_out_lines(self) -> slice:
        return slice(0) if self._left_out is None else slice(*self._lines.starts[self._left_out : self._left_out + 2])

    def line_counts(self) -> np.ndarray:
        left_out = np.bincount(self._lines.ads[self._left_out_lines()], minlength=self.count)
        return np.asarray(np.diff(self._in_order.firsts) - left_out, np.int32)

    def has_repeats(self) -> np.ndarray:
        """Whether an ad has some attribute twice."""
        starts, _, ads = self._lines
        is_repeat = np.append(False, ads[1:] == ads[:-1])
        is_repeat[starts[starts < len(ads)]] = is_repeat[self._left_out_lines()] = False
        return np.bincount(ads[is_repeat], minlength=self.count) > 0

    def written(self, name: str) -> pa.StringArray:
        """The attribute as it is written, neither unquoted nor evaluated."""
        return pick(*self._cached("found", name, self._find))

    def _reachable_attributes(self, expression: str) -> list[str]:
        """Every attribute that the expression can reach in any of these ads."""
        reached: list[str] = []
        waiting = [expression]
        while waiting:
            for name in expressions.references(waiting.pop()):
                if name in self.names and name not in reached:
                    reached.append(name)
                    values = self._cached("found", name, self._find)[0]
                    waiting += values.filter(matches(values, r'^[^"]*[A-Za-z_]')).to_pylist()
        return reached

    def _evaluate(self, name: str, expression: str, rows: np.ndarray, convert: Callable[[Any], Any]) -> list[Any]:
        """The expression's value in each ad of `rows`. It is evaluated once for each distinct set of inputs."""
        reached = self._reachable_attributes(expression)
        inputs = [self.written(other).take(rows).to_pylist() for other in reached]
        known: dict[tuple[str | None, ...], Any] = {}
        results = []
        for row, *values in zip(rows.tolist(), *inputs, strict=True):
            key = tuple(values)
            if key not in known:
                attributes = {other: value for other, value in zip(reached, key, strict=True) if value}
                try:
                    value = expressions.evaluate(expression, attributes)
                    known[key] = None if value is None else convert(value)
                except ValueError as error:
                    known[key] = error
            if isinstance(known[key], ValueError):
                self.problems.append(Problem(row, f"{name} = {expression[:80]} is NULL: {known[key]}"))
            results.append(None if isinstance(known[key], ValueError) else known[key])
        return results

    def _column(self, name: str, literals: pa.Array, convert: Callable[[Any], Any]) -> pa.Array:
        """Give each ad its value. Where `literals` is null the value is an expression, and is evaluated."""
        values, index = self._cached("found", name, self._find)
        column = pick(literals, index)
        if not literals.null_count:
            return column
        # One of HTCondor's default formulas may refer to this same attribute. Caching the literals first stops a loop.
        self._cache[convert.__name__, name] = column
        changed, results = [], []
        for which in np.flatnonzero(mask_of(literals.is_null())):
            expression, rows = values[which].as_py(), np.flatnonzero(index == which)
            if expression.lower() == "undefined":
                continue
            formula = expressions.stock(expression) if convert is _as_number else None
            changed.append(rows)
            if formula:
                results.append(formula(self.number).take(rows))
            else:
                results.append(pa.array(self._evaluate(name, expression, rows, convert), column.type))
        return patch(column, np.concatenate(changed), pa.concat_arrays(results)) if changed else column

    def _number(self, name: str) -> pa.DoubleArray:
        if name not in self.names:
            return pa.nulls(self.count, pa.float64())
        values = self._cached("found", name, self._find)[0]
        literals = numbers(values)
        if literals.null_count:
            truth = pc.index_in(pc.ascii_lower(values), pa.array(["false", "true"]))
            literals = pc.coalesce(literals, truth.cast(pa.float64()))
        return self._column(name, literals, _as_number)

    def _text(self, name: str) -> pa.StringArray:
        if name not in self.names:
            return pa.nulls(self.count, pa.string())
        values = self._cached("found", name, self._find)[0]
        strings = pc.replace_substring(pc.utf8_slice_codeunits(values, 1, -1), '\\"', '"')
        digits = pc.if_else(pc.ascii_is_decimal(values), values, None)
        return self._column(name, pc.if_else(matches(values, _STRING), strings, digits), _as_text)

    def number(self, name: str) -> pa.DoubleArray:
        values = self._cached(_as_number.__name__, name, self._number)
        if name in _IN_GLOBAL_ID and values.null_count and "globaljobid" in self.names:
            ids = pc.extract_regex(self.text("globaljobid"), _IN_GLOBAL_ID[name]).flatten()[0]
            return pc.coalesce(values, ids.cast(pa.float64()))
        return values

    def text(self, name: str) -> pa.StringArray:
        return self._cached(_as_text.__name__, name, self._text)

    def _report_out_of_range(self, name: str, values: pa.Array, kept: pa.Array) -> pa.Array:
        if kept.null_count > values.null_count:
            lost = np.flatnonzero(mask_of(values.is_valid()) & mask_of(kept.is_null()))
            self.problems += [Problem(int(row), f"{name} = {values[row]} is NULL: it is out of range") for row in lost]
        return kept

    def _integer(self, name: str) -> pa.Int64Array:
        return self._report_out_of_range(name, self.number(name), integers(self.number(name), pa.int64()))

    def integer(self, name: str) -> pa.Int64Array:
        return self._cached("integer", name, self._integer)

    def boolean(self, name: str) -> pa.BooleanArray:
        return pc.not_equal(self.number(name), 0)

    def time(self, name: str) -> pa.TimestampArray:
        """HTCondor writes 0 or -1 for what never happened."""
        seconds = self.number(name).to_numpy(zero_copy_only=False)
        for row in np.flatnonzero(seconds >= _LAST_SECOND).tolist():
            self.problems.append(Problem(row, f"{name} = {seconds[row]} is NULL: it is out of range"))
        return whole_numbers(seconds, (seconds > 0) & (seconds < _LAST_SECOND), pa.timestamp("s", "UTC"))

    def named(self, attribute: str) -> pa.StringArray:
        """A number with its name, as "NAME=NUMBER". Sites choose these names, so any other value is no problem."""
        known = len(self.problems)
        values = self.number(attribute.lower())
        del self.problems[known:]
        return pc.binary_join_element_wise(attribute, values.cast(pa.string()), "=")

    def first_of(self, kind: str, attributes: Sequence[str]) -> pa.Array:
        """For each ad, the first of `attributes` that has a value. `kind` is a type of fields.py."""
        read = getattr(self, "number" if kind == "real" else kind)
        present = [name for name in attributes if name.lower() in self.names] or [attributes[0]]
        present = present if kind == "named" else [name.lower() for name in present]
        return pc.coalesce(*map(read, present)) if len(present) > 1 else read(present[0])
