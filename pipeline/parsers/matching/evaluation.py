"""Evaluate one clause for one job against many slots, once for each group of slots that look alike to it."""

import operator
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..ads import expressions
from . import clauses
from .shapes import Shape

# In this order, so that "and" is the minimum and "or" the maximum.
NO, UNKNOWN, YES = 0, 1, 2

_FAILED = object()  # the value of what may not or cannot be evaluated
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?")
_NAME = re.compile(r"(?:my\.|target\.)?[a-z_]\w*", re.IGNORECASE)
# Every slot of HTCondor 25.12 and later has this in its test of disk, under various names.
# Any other use of the function stays refused.
_CATALOG_SIZES = re.compile(
    r"evalInEachContext(\(member\([\w.]+, ?[\w.]+\) ?\? ?[\w.]+ ?: ?0, ?[\w.]+\))", re.IGNORECASE
)


class OverBudget(Exception):
    """The jobs are too diverse to be matched in a night's time."""


@dataclass
class Budget:
    """A limit on the work of matching. It counts steps, not seconds, so that a rebuild stops at the same job."""

    steps: int

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OverBudget


@lru_cache(maxsize=20_000)
def _parsed(shape: Shape, role: str) -> Any:
    """The shape as a ClassAd. An ad cannot be matched with itself, so the cache has a copy for each `role`."""
    import classad2

    return classad2.parseOne("".join(f"{name} = {text}\n" for name, text in shape) + "_ = 0\n", classad2.ParserType.Old)


@lru_cache(maxsize=20_000)
def _is_within_limits(expression: str, items: Shape) -> bool:
    """Whether the expression is safe to evaluate. Both ads are measured as one, which can only overstate it."""
    merged: dict[str, str] = defaultdict(str)
    for name, text in (("", expression), *items):
        merged[name] += " " + re.sub(r"(?i)\btarget\.", "", _CATALOG_SIZES.sub(r"\1", text))
    try:
        expressions.check_limits(merged[""], dict(merged))
    except ValueError:
        return False
    return True


def _value(expression: str, own: Shape, other: Shape) -> Any:
    """Its value in the ad `own`, matched with `other`. None if it is undefined or an error."""
    import classad2

    both = own + other
    if len(both) == 1 and _NAME.fullmatch(expression) and _NUMBER.fullmatch(both[0][1]):
        return float(both[0][1])
    if not _is_within_limits(expression, tuple(item for item in both if not item[1].isdigit())):
        return _FAILED
    try:
        # The call keeps the bindings from turning a constant into a Python value.
        tree = _parsed((("_tree_", f"ifThenElse(true, {expression}, false)"),), "tree").lookup("_tree_")
        value = tree.eval(_parsed(own, "my"), _parsed(other, "target"))
    except (classad2.ClassAdException, KeyError, UnicodeError, OverflowError, RuntimeError, ValueError):
        return _FAILED
    return None if isinstance(value, classad2.Value) else value


def _truth(value: Any) -> int:
    return UNKNOWN if value is _FAILED else YES if isinstance(value, int | float) and value else NO


def _as_number(value: Any) -> float:
    return float(value) if type(value) in (int, float) and abs(value) < 2**53 else np.nan


def _as_folded(value: Any) -> str | None:
    return value.lower() if isinstance(value, str) and value.isascii() else None


class Inputs(NamedTuple):
    """The attributes of the job and of the slots that an expression uses, directly or through others."""

    job: Shape
    slot_names: frozenset[str]


class _Groups(NamedTuple):
    shapes: list[Shape]
    of_slot: np.ndarray


class _Side(NamedTuple):
    """One side of a comparison, for each slot: NaN where it is no number, and None where it is no string."""

    numbers: np.ndarray
    strings: np.ndarray
    is_string: np.ndarray


class Slots:
    """Slots against which clauses are evaluated. The clauses are a job's if `is_jobs`, and otherwise the slots' own."""

    def __init__(self, ads: Sequence[Mapping[str, str]], is_jobs: bool, budget: Budget) -> None:
        self._ads, self._is_jobs, self._budget = ads, is_jobs, budget
        self._values: dict[str, set[clauses.Reference] | None] = {}
        self._names = set[str]().union(*ads)
        self._groups: dict[frozenset[str], _Groups] = {}
        self._sides: dict[str, _Side] = {}
        self._truths: dict[tuple[str, Shape], np.ndarray] = {}

    def _used_by(self, name: str) -> set[clauses.Reference]:
        if (used := self._values.get(name)) is None:
            texts = {ad[name] for ad in self._ads if name in ad}
            used = self._values[name] = {
                ref for text in texts if not text.isdigit() for ref in clauses.references(text)
            }
        return used

    def inputs(self, expression: str, job: Mapping[str, str]) -> Inputs:
        of_job, of_slots = dict[str, str](), set[str]()
        waiting = [(self._is_jobs, reference) for reference in clauses.references(expression)]
        while waiting:
            is_in_job, (scope, name) = waiting.pop()
            # A name without a scope is looked up in its own ad, and then in the other.
            may_be_jobs = scope != ("target" if is_in_job else "my")
            may_be_slots = scope != ("my" if is_in_job else "target") and not (is_in_job and not scope and name in job)
            if may_be_jobs and name in job and name not in of_job:
                of_job[name] = job[name]
                waiting += [(True, reference) for reference in clauses.references(job[name])]
            if may_be_slots and name in self._names and name not in of_slots:
                of_slots.add(name)
                waiting += [(False, reference) for reference in self._used_by(name)]
        return Inputs(tuple(sorted(of_job.items())), frozenset(of_slots))

    def _grouped(self, names: frozenset[str]) -> _Groups:
        if names not in self._groups:
            self._budget.spend(len(self._ads) // 20)
            ids: dict[Shape, int] = {}
            shapes = (tuple([item for item in ad.items() if item[0] in names]) for ad in self._ads)
            of_slot = np.array([ids.setdefault(shape, len(ids)) for shape in shapes], np.int32)
            self._groups[names] = _Groups(list(ids), of_slot)
        return self._groups[names]

    def _value(self, expression: str, job: Shape, slot: Shape) -> Any:
        return _value(expression, job, slot) if self._is_jobs else _value(expression, slot, job)

    def _side(self, expression: str, names: frozenset[str]) -> _Side:
        if expression not in self._sides:
            groups = self._grouped(names)
            self._budget.spend(len(groups.shapes) // (4 if _NAME.fullmatch(expression) else 1))
            values = [self._value(expression, (), shape) for shape in groups.shapes]
            strings = np.array([_as_folded(value) for value in values], object)[groups.of_slot]
            numbers = np.array([_as_number(value) for value in values])[groups.of_slot]
            self._sides[expression] = _Side(numbers, strings, np.array([text is not None for text in strings], bool))
        return self._sides[expression]

    def _compare_in_bulk(self, clause: str, job: Mapping[str, str]) -> np.ndarray:
        """Evaluate a clause such as `TARGET.Disk >= RequestDisk` for all slots at once; -1 where that cannot be done.

        Nearly every slot has its own amount of free disk, so slot by slot this would be most of the work.
        """
        truths = np.full(len(self._ads), -1, np.int8)
        if not (parts := clauses.comparison(clause)):
            return truths
        for slots_text, jobs_text, order in ((parts.left, parts.right, 1), (parts.right, parts.left, -1)):
            of_slots, of_job = self.inputs(slots_text, job), self.inputs(jobs_text, job)
            if of_slots.job or of_job.slot_names or not of_slots.slot_names:
                continue
            side, value = self._side(slots_text, of_slots.slot_names), self._value(jobs_text, of_job.job, ())
            compare = _COMPARE[parts.operator]
            if value is None:
                truths[:] = NO
            elif not np.isnan(number := _as_number(value)):
                truths[:] = np.where(np.isnan(side.numbers), -1, YES * compare(*(side.numbers, number)[::order]))
            elif (text := _as_folded(value)) is not None and parts.operator in ("==", "!="):
                truths[:] = np.where(side.is_string, YES * compare(side.strings, text), -1)
        return truths

    def truths(self, clause: str, job: Mapping[str, str], inputs: Inputs) -> np.ndarray:
        """NO, UNKNOWN or YES for each slot."""
        self._budget.spend(1)
        if (clause, inputs.job) not in self._truths:
            self._budget.spend(1 + len(self._ads) // 500)
            truths = self._compare_in_bulk(clause, job)
            if (is_open := truths < 0).any():
                groups = self._grouped(inputs.slot_names)
                needed, of_group = np.unique(groups.of_slot[is_open]), np.zeros(len(groups.shapes), np.int8)
                self._budget.spend(len(needed))
                of_group[needed] = [_truth(self._value(clause, inputs.job, groups.shapes[at])) for at in needed]
                truths[is_open] = of_group[groups.of_slot[is_open]]
            self._truths[clause, inputs.job] = truths
        return self._truths[clause, inputs.job]
