"""Judge a job against a pool: how many slots match it now, how many would if empty, and which clause is to blame."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import clauses
from .evaluation import NO, UNKNOWN, YES, Budget, Slots

Ad = Mapping[str, str]

_PILOT_SIGNS = ("glidein_todie", "glidein_toretire", "glidein_factory", "is_glidein")
_LEAVING_SIGNS = ("flockto", "wantflocking", "wantglidein")
# What this module reads of an ad, beside all that the Requirements reach.
JOB_NAMES = ("requirements", *_LEAVING_SIGNS)
_SLOT_NAMES = ("requirements", "start", "withinresourcelimits", "state", "offline", "partitionableslot", "machine")

# These change while a slot is in use or as time passes, so a clause that reads one cannot rule a slot out for good.
_TRANSIENT = re.compile(
    rf"{clauses.NOW}|state|activity|enteredcurrent\w+|\w*loadavg|(?:keyboard|console)idle|cpu(?:is)?busy\w*"
    r"|clock(?:min|day)|mycurrenttime|remote\w+|child\w+|numdynamicslots|slot\d+_\w+|draining|totaljobruntime"
)


class Verdict(NamedTuple):
    """A count is None where it depends on an expression that could not be evaluated."""

    matching_slots: int | None = None  # job and slot accept each other now
    free_slots: int | None = None  # those of them that run no job
    fitting_slots: int | None = None  # a lower bound on those that match now, or would if they were empty
    wanted_slots: int | None = None  # a lower bound on those that, if empty, would meet the job's Requirements
    clauses: str | None = None  # those to blame, if no slot fits
    may_leave: bool = False  # the job may flock, or pilots may bring other slots


def slot_names(known: Sequence[str]) -> list[str]:
    """Of the names that the slots have, those that this module reads."""
    return [*_SLOT_NAMES, *_PILOT_SIGNS, *(name for name in known if name.startswith(("totalslot", "gpus_")))]


def _is_set(ad: Ad, names: Sequence[str]) -> bool:
    return any(ad.get(name, "false").lower() not in ("false", "undefined", '""', "0") for name in names)


def _is_free(ad: Ad) -> bool:
    """A machine that is powered off is not free. It still matches, since the pool can wake it for a job."""
    return ad.get("state", "").lower() in ('"unclaimed"', '"backfill"') and not _is_set(ad, ["offline"])


def _devices(ad: Ad) -> dict[str, str]:
    return {name: text for name, text in ad.items() if name.startswith("gpus_") and text.startswith("[")}


def _emptied(ad: Ad, devices: Mapping[str, str]) -> Ad:
    """The slot's ad as it would be with no job on its machine. `devices` are the ads of that machine's GPUs."""
    empty = dict(ad)
    # A startd sets Requirements to false for a while when a slot drains or passes to another user.
    if ad.get("requirements", "").lower() == "false":
        empty["requirements"] = " && ".join(name for name in ("start", "withinresourcelimits") if name in ad) or "true"
    if _is_set(ad, ["partitionableslot"]):
        totals = {name.removeprefix("totalslot"): text for name, text in ad.items() if name.startswith("totalslot")}
        empty |= {name: text.removesuffix(".0") for name, text in totals.items() if name in ad}
        if "availablegpus" in ad and devices and totals.get("gpus", "0") != "0":
            empty |= {**devices, "availablegpus": "{" + ", ".join(devices) + "}"}
    return empty


@dataclass(frozen=True)
class _Answers:
    of_job: dict[str, np.ndarray]  # for each clause, over all slots
    of_slots: dict[str, np.ndarray]  # for each clause, over the slots that have it
    wanted: np.ndarray  # for each slot, whether it meets the job's Requirements
    both_ways: np.ndarray  # and whether the job also meets the slot's


class _SlotSet:
    """All slots, either as they are or empty."""

    def __init__(self, ads: Sequence[Ad], is_empty: bool, budget: Budget) -> None:
        self._is_empty, self._all = is_empty, Slots(ads, True, budget)
        # An ad without Requirements was saved with only some of its attributes, and proves nothing.
        self._is_whole = np.array(["requirements" in ad for ad in ads])
        rows = defaultdict(list)
        for row in np.flatnonzero(self._is_whole).tolist():
            for clause in clauses.of_requirements(ads[row]):
                rows[clause].append(row)
        self.rows = {clause: np.array(own) for clause, own in sorted(rows.items())}
        self._having = {clause: Slots([ads[row] for row in own], False, budget) for clause, own in rows.items()}

    def _truths(self, slots: Slots, clause: str, job: Ad) -> np.ndarray:
        inputs = slots.inputs(clause, job)
        truths = slots.truths(clause, job, inputs)
        is_transient = self._is_empty and any(map(_TRANSIENT.fullmatch, inputs.slot_names))
        return np.maximum(truths, UNKNOWN) if is_transient else truths

    def ask(self, job: Ad) -> _Answers:
        of_job = {clause: self._truths(self._all, clause, job) for clause in clauses.of_requirements(job)}
        of_slots = {clause: self._truths(self._having[clause], clause, job) for clause in self.rows}
        wanted = np.where(self._is_whole, np.minimum.reduce(list(of_job.values())), UNKNOWN).astype(np.int8)
        both_ways = wanted.copy()
        for clause, rows in self.rows.items():
            both_ways[rows] = np.minimum(both_ways[rows], of_slots[clause])
        return _Answers(of_job, of_slots, wanted, both_ways)


def _exactly(truths: np.ndarray) -> int | None:
    return None if (truths == UNKNOWN).any() else int((truths == YES).sum())


def _at_least(truths: np.ndarray) -> int | None:
    return int((truths == YES).sum()) or _exactly(truths)


def _unmet(of_job: Mapping[str, np.ndarray]) -> str:
    """The clauses that no slot meets; if each is met somewhere, some that no slot meets together."""
    if alone := [clause for clause, truths in of_job.items() if not truths.any()]:
        return ", nor ".join(map(clauses.shown, alone))
    kept = list(of_job)
    for clause in kept[::-1]:
        others = [of_job[other] for other in kept if other != clause]
        if others and not np.minimum.reduce(others).any():
            kept.remove(clause)
    return " && ".join(map(clauses.shown, kept))


class Pool:
    def __init__(self, ads: Sequence[Ad], sampled_at: int, budget: Budget) -> None:
        ads = [{**ad, clauses.NOW: str(sampled_at)} for ad in ads]
        devices: dict[str | None, dict[str, str]] = defaultdict(dict)
        for ad in ads:
            devices[ad.get("machine")] |= _devices(ad)
        self._now = _SlotSet(ads, False, budget)
        self._empty = _SlotSet([_emptied(ad, devices[ad.get("machine")]) for ad in ads], True, budget)
        self._is_free = np.array([_is_free(ad) for ad in ads])
        self._has_pilots = any(_is_set(ad, _PILOT_SIGNS) for ad in ads)

    def _refusal(self, empty: _Answers) -> str:
        """Among the slots that meet the job's Requirements, the clause of their own that most often refuses the job."""
        refusals = {
            clause: int(((truths == NO) & (empty.wanted[self._empty.rows[clause]] == YES)).sum())
            for clause, truths in empty.of_slots.items()
        }
        return clauses.shown(max(refusals, key=refusals.__getitem__))

    def unknown(self, job: Ad) -> Verdict:
        return Verdict(may_leave=self._has_pilots or _is_set(job, _LEAVING_SIGNS))

    def judge(self, job: Ad) -> Verdict:
        """Raises OverBudget."""
        now, empty = self._now.ask(job), self._empty.ask(job)
        fitting = _at_least(np.maximum(now.both_ways, empty.both_ways))
        wanted = _at_least(empty.wanted)
        blamed = None
        if fitting == 0 and wanted is not None:
            blamed = self._refusal(empty) if wanted else _unmet(empty.of_job)
        matching, free = _exactly(now.both_ways), _exactly(now.both_ways[self._is_free])
        return Verdict(matching, free, fitting, wanted, blamed, self.unknown(job).may_leave)
