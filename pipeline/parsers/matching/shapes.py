"""Reduce each ad to its "shape": the attributes that matching uses. Jobs of one shape are evaluated only once."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ..ads import lines as ad_lines
from ..scanner.lines import lines_of
from . import clauses

Shape = tuple[tuple[str, str], ...]  # lower-case names in order, each with its value as written


def names_in(values: Iterable[str]) -> set[str]:
    return {reference.name for value in values for reference in clauses.references(value)}


def reach(first: Iterable[str], used_by: Callable[[str], Iterable[str]]) -> set[str]:
    """These names, those that their values use, and so on."""
    reached, waiting = set(first), list(first)
    while waiting:
        new = set(used_by(waiting.pop())) - reached
        reached |= new
        waiting += new
    return reached


class Batch:
    """Ads in their long form, with each distinct line parsed once."""

    def __init__(self, texts: pa.StringArray) -> None:
        self._line_ids, distinct, self._firsts = lines_of(texts)
        self._lines = ad_lines.parse(distinct)
        self._names: list[str] = self._lines.names.to_pylist()
        self.ids = {name: index for index, name in enumerate(self._names)}
        self._used: dict[str, set[str]] = {}

    @cached_property
    def _by_name(self) -> list[np.ndarray]:
        counts = np.bincount(self._lines.name_ids, minlength=len(self._names))
        return np.split(np.argsort(self._lines.name_ids), np.cumsum(counts))

    def _values(self, distinct_ids: np.ndarray) -> list[str]:
        lines = self._lines.distinct.take(distinct_ids).to_pylist()
        return [clauses.without_clock(line.partition(" = ")[2].strip()) for line in lines]

    def used_by(self, name: str) -> set[str]:
        """The names that this attribute uses in any of the ads."""
        if name not in self._used:
            values = self._values(self._by_name[self.ids[name]]) if name in self.ids else []
            self._used[name] = names_in(value for value in values if not value.isdigit())
        return self._used[name]

    def shapes(self, names: set[str]) -> list[Shape]:
        """The shape of each ad, made of the attributes in `names`."""
        is_wanted = self._lines.having(np.array([name in names for name in self._names]))
        wanted, is_kept = np.flatnonzero(is_wanted), is_wanted[self._line_ids]
        own_names = (self._names[index] for index in self._lines.name_ids[wanted].tolist())
        items = dict(zip(wanted.tolist(), zip(own_names, self._values(wanted), strict=True), strict=True))
        kept = self._line_ids[is_kept].tolist()
        edges = np.searchsorted(np.flatnonzero(is_kept), self._firsts).tolist()
        keys = [tuple(kept[start:end]) for start, end in pairwise(edges)]
        known = {key: tuple(sorted(dict(items[line] for line in key).items())) for key in set(keys)}
        return [known[key] for key in keys]
