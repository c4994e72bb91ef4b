"""What `status` shows. Runs come from the lake, because one that finds nothing new leaves the warehouse alone."""

from dataclasses import dataclass
from pathlib import Path

import duckdb

from ..config import Settings, machine_zone
from ..errors import Failure
from ..lake import audit, parts
from ..lake.manifest import Manifest
from ..lake.store import Contents, Lake
from ..warehouse import build_info
from ..warehouse.connection import connect, explain, literal, open_for_reports
from ..warehouse.schema import sql_files
from . import sections
from .morning import harvests
from .sections import Section

_FROM_LAKE = ("sources", "runs")


@dataclass(frozen=True)
class Health:
    sections: dict[str, Section]
    problems: list[str]  # what is wrong enough for monitoring to hear of


def _only_harvests(state: Manifest) -> bool:
    """After `ingest --no-load`, no warehouse is expected to match the lake."""
    return bool(state.runs) and state.runs[-1].is_harvest_only


def _lake_problems(data: Path, lake: Lake, contents: Contents, thoroughly: bool) -> list[str]:
    state = contents.state
    problems = parts.damage_reports(lake.root, state.files, thoroughly)
    if reason := audit.complaint(lake, contents, audit.examine(lake, contents)) or build_info.mismatch(data, state):
        problems.append(reason)
    elif (
        not _only_harvests(state)
        and (published := build_info.read(data))
        and state.after(published.loaded_through).has_news
    ):
        problems.append("the warehouse is behind the lake: a run is under way, or the last one did not publish")
    return problems


def examine(data: Path, settings: Settings, most: int | None, thoroughly: bool) -> Health:
    lake = Lake(data / "lake")
    if not lake.exists:
        raise Failure(
            build_info.mismatch(data, Manifest())
            or f"{data}: nothing was harvested here; run `condorlake nightly`, or name another folder with --data"
        )
    contents = lake.read()
    of_lake = _lake_problems(data, lake, contents, thoroughly)
    with connect() as db:
        db.execute(f"set timezone = {literal(settings.timezone or machine_zone())}")
        db.execute(sql_files.query("source_health_of"))
        harvests.add(db, contents.state, settings.alerts.stale_hours)
        found = sections.fetch(db, "status", most, _FROM_LAKE)

    stale = (row for row in found["sources"].rows if row["is_stale"])
    problems = [f"{row['source']}: stale" + f" ({row['error']})" * bool(row["error"]) for row in stale] + of_lake
    if _only_harvests(contents.state):
        return Health(found, problems)
    try:
        with open_for_reports(data) as db:
            found |= sections.fetch(db, "status", most, [n for n in sections.names("status") if n not in _FROM_LAKE])
    except Failure as error:
        problems.append(str(error))
    except duckdb.Error as error:
        problems.append(explain(error))
    return Health(found, problems)
