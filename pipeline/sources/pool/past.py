"""Read what is new in a schedd's history or epoch history. Pages that arrived are kept when a later one does not."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from ...lake.manifest import Backlog, Cursor
from . import pages
from .answers import Answers

_COUNTED_IN_FULL = 100_000  # if the schedd scans at most this many records, count them instead of estimating


@dataclass
class Past:
    """How far a schedd's history, or its epoch history, has been read.

    The fields always agree with what `answers` has stored, so that they can be saved even after a failure.
    """

    answers: Answers
    schedd: Cursor
    is_epoch: bool
    known: tuple[str, ...]  # the keys of the two newest records; everything up to them has been read
    backlog: Backlog | None
    is_kept: bool = True  # the schedd has this history
    is_turned_off: bool = False  # the schedd refuses all history queries
    gaps: list[str] = field(default_factory=list)

    def read(self) -> None:
        """Raises SourceError, after which it can be called again."""
        if self.backlog:
            self._read_backlog(self.backlog)
        answer = self._ask("past", most=pages.FIRST_ADS)
        self.is_kept, self.is_turned_off = answer["is_kept"], answer.get("is_turned_off", False)
        if not self.is_kept:
            return
        if answer["is_cut"]:
            self._read_backlog(self._measure(answer))
            return
        if answer["count"] and not answer["is_joined"]:
            cap = self._cap()
            self._report_gap(cap if answer["count"] == cap else None)
        self.known = tuple(answer["newest"])

    def _ask(self, question: str, **details: Any) -> dict[str, Any]:
        place = {"address": self.schedd.address, "version": self.schedd.version}
        return self.answers.ask(question, **place, is_epoch=self.is_epoch, known=self.known, **details)

    def _cap(self) -> int:
        return int(self.answers.ask("scan_cap", address=self.schedd.address, version=self.schedd.version)["cap"])

    def _measure(self, first: dict[str, Any]) -> Backlog:
        """Size up a backlog. `first` is the answer that turned out to be too long."""
        cap = self._cap()
        if cap <= _COUNTED_IN_FULL:
            count = self._ask("past_count", constraint="true")["count"]
            is_capped = count == cap
        else:
            count = self._ask("past_count", constraint=pages.thinned())["count"] * pages.THINNING
            is_capped = count > 0.98 * cap
        if is_capped:
            self._report_gap(cap)
        return Backlog(tuple(first["newest"]), count, first["ad_bytes"], has_gap=is_capped)

    def _read_backlog(self, backlog: Backlog) -> None:
        """Read the backlog page by page. Records that the schedd writes meanwhile are left for the next query."""
        self.backlog = backlog = msgspec.structs.replace(backlog)

        def ask(constraint: str, most: int) -> bool:
            answer = self._ask("past", most=most, top=backlog.newest[0], constraint=constraint)
            if answer.get("is_cut") and most < pages.PLACES:
                return False
            is_lost = not answer.get("has_top") or answer["is_cut"] or bool(self.known and not answer["is_joined"])
            if is_lost and not backlog.has_gap:
                backlog.has_gap = True
                self._report_gap(None, backlog.newest[0])
            return True

        for start in pages.read(ask, backlog.count, backlog.ad_bytes, backlog.next_page):
            backlog.next_page = start
        self.known, self.backlog = backlog.newest, None

    def _report_gap(self, cap: int | None, lost_key: str | None = None) -> None:
        """Note that records may be missing. `cap` is the schedd's scan limit, if the answer reached it.

        Otherwise the gap follows the last record read, or `lost_key`. On a first reading there is neither, and no gap.
        """
        name, things = ("epoch history", "attempts") if self.is_epoch else ("history", "jobs")
        key = self.known[0] if self.known else lost_key
        if cap:
            self.gaps.append(
                f"{name} was cut at {cap} records by HISTORY_HELPER_MAX_HISTORY, so older {things} may be missing;"
                f" raise it on the schedd, and ingest the {name} files"
            )
        elif key and self.is_epoch:
            self.gaps.append(
                "epoch history no longer reaches back to the last record read, so attempts that ended after it may be"
                " missing; raise MAX_EPOCH_HISTORY_LOG or MAX_EPOCH_HISTORY_ROTATIONS, or harvest more often"
            )
        elif key:
            self.gaps.append(
                f"history no longer reaches back to {key}, so jobs that left the queue after it may"
                " be missing; raise MAX_HISTORY_LOG or MAX_HISTORY_ROTATIONS, or harvest more often"
            )
