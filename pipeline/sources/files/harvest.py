"""Harvest files: search the sources, read what is new, and then the files that it names, such as a DAG's logs."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ...errors import SourceError
from ...lake.manifest import Cursor, Issue, Manifest
from ...parsers import rotations
from ...tasks import Task
from ..dags import moves, runs, years
from ..harvest import Harvest
from ..lakes import harvest as lakes
from . import access, discover, follow, job_outputs, logged_outputs, tasks
from .cursors import Plan, Planner
from .discover import Place, Survey
from .results import Results
from .unrelated import Unrelated


class _FileHarvest:
    def __init__(self, harvest: Harvest, unrelated: Unrelated) -> None:
        self.harvest, self.planner = harvest, Planner(harvest)
        root = harvest.lake.root
        self.survey = Survey(self.planner.cursors, {str(root), str(root.with_name("export"))}, unrelated)
        self.left_over = harvest.state.instalments()
        self._dags_seen: set[str] = set()
        self.runs: list[runs.Run] = []  # those read tonight

    def search_sources(self, other_lakes: list[str]) -> list[Place]:
        """Search the places that the request names, except lakes. Returns those that could be searched."""
        request, searched, unrecognised = self.harvest.request, list[Place](), list[Place]()
        self.survey.skipped.update(map(os.path.realpath, other_lakes))
        for place in (place for place in request.places if place.path not in other_lakes):
            try:
                (searched if discover.search(place, self.survey) else unrecognised).append(place)
            except SourceError as error:
                self.harvest.checked(place.path, error)
        for place in unrecognised:
            # A shell's * brings unrelated files along; that is an error only when it brings nothing else.
            if len(unrecognised) == len(request.places) or request.is_configured:
                self.harvest.checked(place.path, SourceError(discover.NOT_OURS))
            else:
                self.survey.issues.append(Issue(code="file_unrelated", path=place.path, reason=discover.NOT_OURS))
        return searched

    def search_leads(self, places: list[Place]) -> None:
        """Search places that a job or a DAG named. One that cannot be read is an issue, but not a failed source."""
        for place in places:
            try:
                discover.search(place, self.survey)
            except SourceError as error:
                self.survey.not_read(place.path, str(error), place.owner)

    def _apply_timezone_flag(self, paths: list[str]) -> None:
        """--timezone also corrects files that were read before."""
        zone = self.harvest.request.timezone
        for path in paths if zone else ():
            stream = self.planner.stream_of(self.planner.cursors.get(path))
            if stream and stream.timezone != zone:
                self.harvest.batch.streams.append(msgspec.structs.replace(stream, batch=0))

    def _read(self, plans: list[Plan], orders: list[runs.Order]) -> None:
        harvest, results, of_dags = self.harvest, Results(plans), Manifest()

        def take(task: Task, result: Manifest) -> None:
            if not isinstance(task, tasks.ReadFiles):
                return of_dags.add(result)
            results.add(task, result)
            if share := results.instalment():
                harvest.commit_instalment(share)

        harvest.run([*tasks.divide(plans, harvest.to), *runs.divide(orders, harvest.to)], each=take)
        harvest.batch.add(results.whole())
        harvest.batch.add(of_dags)

    def adopt_instalments(self) -> None:
        """Add a killed run's committed streams and issues to tonight's batch, since this run finishes its work."""
        batch, left = self.harvest.batch, self.left_over
        batch.streams += [msgspec.structs.replace(stream, batch=0) for stream in left.streams]
        batch.issues += [msgspec.structs.replace(old, batch=0, is_early=False) for old in left.issues if old.is_early]

    def _is_unchanged(self, run: runs.Run, cursor: Cursor | None) -> bool:
        """Whether a DAG is as it was last read, and so are those of its files that could not be read then."""
        if not cursor or cursor.signature != run.signature or cursor.unread != runs.signatures_of(cursor.unread):
            return False
        self.harvest.unchanged_issues += [Issue(code="file_unreadable", path=path, reason="") for path in cursor.unread]
        return True

    def read_found(self) -> list[Place]:
        """Read what the survey has found since the last call, and give the places that this leads to."""
        harvest, survey, cursors = self.harvest, self.survey, self.planner.cursors
        plans = self.planner.plan(survey.changed)
        named = {run.cursor_path: run for run in map(runs.of_dagman_out, survey.dags, survey.dags.values()) if run}
        logs = [plan.found.path for plan in plans if plan.found.form == "events" and not plan.found.header_bytes]
        beside = {run.cursor_path: run for run in map(runs.of_log, logs) if run}
        changed = [
            runs.Order(
                run,
                harvest.new_stream(run.dag_path, "dagman", run.modified_at),
                self.planner.stream_of(cursors.get(path)),
            )
            for path, run in (beside | named).items()
            if path not in self._dags_seen and not self._is_unchanged(run, cursors.get(path))
        ]
        self.runs += [order.run for order in changed]
        self._dags_seen |= beside.keys() | named.keys()
        self._apply_timezone_flag([*survey.unchanged, *named, *(plan.found.path for plan in plans if plan.is_copy)])
        unchanged = (cursors[access.printable(path)] for path in survey.unchanged)
        harvest.unchanged_issues += [
            Issue(code="file_unreadable", path=old.path, reason=old.error) for old in unchanged if old.error
        ]
        for plan in plans:
            if plan.found.form is None and plan.found.head:
                survey.not_read(plan.found.path, discover.NOT_OURS, plan.found.owner)
        survey.changed, survey.unchanged, survey.dags = [], [], {}

        self._read(plans, changed)
        latest = cursors | {cursor.path: cursor for cursor in harvest.batch.cursors} if named else {}
        leads = (Place(path, run.owner) for key, run in named.items() if key in latest for path in latest[key].leads)
        return [lead for lead in leads if lead.path not in survey.seen and os.path.exists(lead.path)]

    def followed(self) -> list[Place]:
        """The places to read for the setting `follow`: files that tonight's ads name, DAGs that were still running,
        and files that could not be read before. Also stores the output of tonight's held, removed and failed jobs.
        """
        troubled = job_outputs.Finder()
        read = Manifest(self.left_over.parts + self.harvest.batch.parts, self.harvest.batch.streams)
        places = follow.places(self.harvest.lake.root, read, self.survey, troubled.add)
        for result in self.harvest.run(job_outputs.divide(troubled.jobs(), self.harvest)):
            self.harvest.batch.add(result or Manifest())
        unread = ((old.account, old.path) for old in self.harvest.state.open_issues() if old.account is not None)
        places += follow.of_accounts(unread, self.survey)
        running = (cursor for cursor in self.harvest.state.cursors if cursor.is_running or cursor.unread)
        return places + [Place(cursor.path, cursor.owner) for cursor in running if os.path.exists(cursor.path)]

    def links_not_followed(self) -> Iterator[Issue]:
        folders = tuple(os.path.join(os.path.realpath(place.path), "") for place in self.harvest.request.places)
        for link in self.survey.linked_folders:
            if not os.path.join(target := os.path.realpath(link), "").startswith(folders):
                reason = f"a link to the folder {access.printable(target)}, which is not followed; make that a source"
                yield Issue(code="link_not_followed", path=access.printable(link), reason=reason)

    def record_sources(self, searched: list[Place]) -> None:
        """Record a check of each source. A configured one fails while one of its files cannot be read to its end."""
        harvest = self.harvest
        issues = [*harvest.batch.issues, *harvest.unchanged_issues] if harvest.request.is_configured else []
        unread = {issue.path: issue.reason for issue in issues if issue.code == "file_unreadable"}
        for place in searched:
            if os.path.isdir(place.path):
                # Other files in the folder may be any user's, and must not fail the source.
                own = [path for path in unread if path.startswith(place.path + "/") and rotations.is_pool_log(path)]
            else:
                own = [path for path in discover.files_of_log(place.path) if path in unread] if unread else []
            more = f" (and {len(own) - 1} more files, in ingest_issues)" if len(own) > 1 else ""
            error = SourceError(f"{own[0]}: {unread[own[0]]}{more}") if own else None
            self.harvest.checked(place.path, error, is_partial=bool(own))


def read(harvest: Harvest, unrelated_file: Path | None = None) -> None:
    """Harvest all files and lakes. `unrelated_file` remembers from night to night which files are not HTCondor's."""
    files = _FileHarvest(harvest, unrelated := Unrelated(unrelated_file))
    files.adopt_instalments()
    searched = files.search_sources(other_lakes := lakes.among_sources(harvest))
    unrelated.save(keep_unseen=not harvest.request.is_configured)
    leads = files.read_found()
    leads += files.followed() if harvest.settings.follow else []
    while leads:
        files.search_leads(leads)
        leads = files.read_found()
    logged_outputs.read(harvest)
    harvest.batch.issues += [*files.survey.issues, *files.links_not_followed(), *files.planner.gaps()]
    years.date_logs(harvest.state, harvest.batch, files.runs)
    harvest.batch.streams += moves.find(harvest)
    files.record_sources(searched)
    lakes.read(harvest, other_lakes)  # last, because the files that their records name are not on this machine
