"""Harvest files: search, read what was found, and go on to where that leads."""

import os
from collections.abc import Sequence

import msgspec

from ..errors import SourceError
from ..lake.manifest import Issue, Manifest
from ..sources import dag_runs, discover, files, follow
from ..sources.discover import Place, Survey
from .work import Work


def _search(work: Work, survey: Survey, places: Sequence[Place], is_named: bool) -> None:
    skipped = {str(work.lake.root), str(work.lake.root.with_name("export"))}
    strangers = []
    for place in places:
        try:
            if not discover.search(place, work.planner.cursors, skipped, survey):
                strangers.append(place.path)
            elif is_named:
                work.checked(place.path)
        except SourceError as error:
            if is_named:
                work.checked(place.path, error)
            else:
                reason = "not read: " + str(error).removeprefix(f"{place.path}: ")
                work.batch.issues.append(Issue(kind="record", path=place.path, reason=reason))
    reason = "not an HTCondor event log, ad file or dagman.out in UTF-8"
    for path in strangers if is_named else ():
        # A shell's * brings unrelated files along; that is an error only when it brings nothing else.
        if len(strangers) == len(places) or work.request.is_configured:
            work.checked(path, SourceError(reason))
        else:
            work.batch.issues.append(Issue(kind="record", path=path, reason=reason))


def _read_found(work: Work, survey: Survey, dags_seen: set[str]) -> list[Place]:
    """Read what the survey has found since the last call, and give the places that this leads to."""
    cursors = work.planner.cursors
    plans = work.planner.plan(survey.changed)
    runs = {path: dag_runs.of_dagman_out(path, owner) for path, owner in survey.dags.items()}
    named = {run.cursor_path: run for run in runs.values() if run}
    logs = [plan.found.path for plan in plans if plan.found.form == "events" and not plan.found.header_bytes]
    beside = {run.cursor_path: run for run in map(dag_runs.of_log, logs) if run}
    changed = [
        (run, work.planner.new_stream(run.dag_path, "dagman", run.modified_at))
        for path, run in (beside | named).items()
        if path not in dags_seen and (path not in cursors or cursors[path].signature != run.signature)
    ]
    dags_seen |= beside.keys() | named.keys()
    _rezone(work, [*survey.unchanged, *named, *(plan.found.path for plan in plans if plan.is_copy)])
    survey.changed, survey.unchanged, survey.dags = [], [], {}

    file_tasks = files.tasks(plans, work.to)
    groups = (changed[at : at + dag_runs.RUNS_PER_TASK] for at in range(0, len(changed), dag_runs.RUNS_PER_TASK))
    dag_tasks = [dag_runs.ReadDags(work.to, group) for group in groups]
    results = [result or Manifest() for result in work.ask([*file_tasks, *dag_tasks], 0)]
    work.batch.add(files.combine(plans, list(zip(file_tasks, results, strict=False))))
    for result in results[len(file_tasks) :]:
        work.batch.add(result)

    latest = cursors | {cursor.path: cursor for cursor in work.batch.cursors} if named else {}
    leads = ((path, run.owner) for key, run in named.items() if key in latest for path in latest[key].leads)
    return [Place(path, owner) for path, owner in leads if path not in survey.seen and os.path.exists(path)]


def _rezone(work: Work, paths: list[str]) -> None:
    """--timezone also corrects files that were read before."""
    for path in paths if work.request.timezone else ():
        stream = work.planner.stream_of(work.planner.cursors.get(path))
        if stream and stream.timezone != work.request.timezone:
            work.batch.streams.append(msgspec.structs.replace(stream, batch=0))


def read_files(work: Work) -> None:
    survey = Survey()
    dags_seen: set[str] = set()
    _search(work, survey, work.request.places, is_named=True)
    leads = _read_found(work, survey, dags_seen)
    if work.settings.follow:
        followed, issues = follow.places(work.lake.root, work.batch)
        running = [Place(c.path, c.owner) for c in work.state.cursors if c.is_running and os.path.exists(c.path)]
        leads += followed + running
        work.batch.issues += issues
    while leads:
        _search(work, survey, leads, is_named=False)
        leads = _read_found(work, survey, dags_seen)
    work.batch.issues += survey.issues + work.planner.gaps()
