"""The result of a run: its counts, warnings, errors and exit status."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .errors import PARTIAL
from .lake.manifest import Issue, Manifest
from .lake.store import Contents
from .reports.morning import last_run
from .warehouse.connection import FILE_NAME

if TYPE_CHECKING:
    from .alarms.night import Night

_WARNINGS_SHOWN = 5


class Complaint(NamedTuple):
    level: str  # warning or error
    message: str


@dataclass
class Outcome:
    batch: Manifest
    lake: Contents = field(default_factory=Contents)  # after that batch was committed
    errors: list[str] = field(default_factory=list)  # other than failed sources, which are in `batch.issues`
    view_issues: list[Issue] = field(default_factory=list)
    is_published: bool = False
    alarms: "Night | None" = None
    written: list[str] = field(default_factory=list)  # a line of the summary for each output other than the warehouse

    @property
    def failures(self) -> list[str]:
        sources = [f"{issue.path}: {issue.reason}" for issue in self.batch.issues if issue.kind == "source"]
        return sources + self.errors

    @property
    def has_every_source_failed(self) -> bool:
        checks = self.batch.checks
        return bool(checks) and all(check.error and not check.is_partial for check in checks) and not self.batch.parts

    @property
    def exit_status(self) -> int:
        return PARTIAL if self.failures else 0

    @property
    def as_last_run(self) -> last_run.LastRun:
        return last_run.ended_now(self.batch.runs[0].command, "partial" if self.failures else "done", self.errors)

    @property
    def complaints(self) -> list[Complaint]:
        """The first few warnings, then every error."""
        issues = [issue for issue in self.batch.issues + self.view_issues if issue.kind != "source"]
        issues.sort(key=lambda issue: issue.kind != "gap")
        warnings = [f"{issue.path}: {issue.reason}" for issue in issues[:_WARNINGS_SHOWN]]
        if len(issues) > _WARNINGS_SHOWN:
            warnings.append(f"{len(issues) - _WARNINGS_SHOWN} more are in the ingest_issues table")
        warnings += self.alarms.warnings if self.alarms else []
        return [Complaint("warning", text) for text in warnings] + [Complaint("error", text) for text in self.failures]

    @property
    def counts(self) -> str:
        run = self.batch.runs[0]
        schedds = sum(own.form == "queue" and own.modified_at >= run.started_at for own in self.batch.streams)
        origins = f"{run.files:,} new or changed files" + (f" and {schedds} schedds" if schedds else "")
        return f"{run.ads:,} ads, {run.events:,} events and {run.dags:,} DAG runs from {origins}"

    def harvest_summary(self, data: Path) -> list[str]:
        return [f"Read {self.counts}.", f"Lake:      {data / 'lake'}"]

    def summary(self, data: Path) -> list[str]:
        warehouse = f"Warehouse: {data / FILE_NAME}" + ("" if self.is_published else " (unchanged)")
        return [f"Read {self.counts}.", warehouse, *self.written]
