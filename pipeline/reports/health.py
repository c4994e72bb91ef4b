"""What `status` shows. Runs come from the lake, because one that finds nothing new leaves the warehouse alone."""

from pathlib import Path

from ..config import Settings, machine_zone
from ..errors import Failure
from ..lake import parts
from ..lake.manifest import Manifest
from ..lake.store import Lake
from ..warehouse import build, load, scratch
from ..warehouse.connection import open_read_only
from . import sections
from .sections import Section

_FROM_LAKE = ("sources", "runs")
_RUNS_SHOWN = 5


def examine(data: Path, settings: Settings, most: int | None, thoroughly: bool) -> tuple[dict[str, Section], list[str]]:
    """The sections, and what is wrong enough for monitoring to hear of."""
    lake = Lake(data / "lake")
    if not lake.exists:
        raise Failure(
            f"{data}: nothing was harvested here; run `condorlake nightly`, or name another folder with --data"
        )
    state = lake.read()[0]
    found = {}
    with scratch.empty(settings, settings.timezone or machine_zone()) as db:
        load.load_bookkeeping(db, Manifest(issues=state.issues, checks=state.checks, runs=state.runs), settings)
        sections.prepare(db, "status", ["sources"])
        found["sources"] = sections.fetch_one(db, "status", "sources", most)
        found["runs"] = sections.fetch_one(db, "status", "runs", _RUNS_SHOWN)

    problems = [f"{row['source']}: stale" for row in found["sources"].rows if row["is_stale"]]
    problems += [
        parts.damage_report(lake.root, part) for part in state.parts if parts.is_damaged(lake.root, part, thoroughly)
    ]
    published = build.inspect(data)
    if published and state.after(published.loaded_through).has_news:
        problems.append("the warehouse is behind the lake: a run is under way, or the last one did not publish")
    try:
        with open_read_only(data) as db:
            for name in sections.names("status"):
                if name not in _FROM_LAKE:
                    found[name] = sections.fetch_one(db, "status", name, most)
    except Failure as error:
        problems.append(str(error))
    return found, problems
