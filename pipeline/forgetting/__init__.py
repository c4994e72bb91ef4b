"""Reduce jobs to what accounting needs, and take people's names out of a data folder.

An order to forget is stored in the lake first, and stands from then on. The command and every run carry out the same
orders in the same way, so a run finishes what a killed command began, and forgets again what is read again.
"""

import difflib
import re
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from .. import data_folder
from ..config import Settings
from ..errors import Failure, UsageError
from ..lake import audit, inbox, privacy, upkeep
from ..lake.journal import Journal
from ..lake.manifest import Manifest
from ..lake.store import Contents, Lake
from ..parsers.forgotten.orders import LETTER, PREFIX, Orders, words
from ..tasks import progress
from ..warehouse import build, build_info, upgrade
from ..warehouse.build import Draft
from ..warehouse.connection import FILE_NAME, Connection
from ..warehouse.schema import sql_files
from . import due, journal, outputs
from .due import Due
from .rewrite import Rewriter
from .screen import new_orders, orders_in_force


class TotalsChanged(Failure):
    """Forgetting would have changed what a group has used, so the lake's records were left as they are."""


@dataclass
class Report:
    due: Due
    stand_in: str | None = None
    warnings: list[str] = field(default_factory=list)


def _totals(db: Connection) -> set[tuple]:
    return set(db.execute(sql_files.query("totals")).fetchall())


def _reduce(
    data: Path, settings: Settings, contents: Contents, orders: Orders, db: Connection, cleanup: ExitStack
) -> Draft:
    """Commit the lake without what `due.find` has found in `db`, which is closed. Gives the warehouse to publish."""
    lake = Lake(data / "lake")
    keys = db.execute("select execution_key from due_dags where is_by_name and execution_key is not null").fetchall()
    for person in orders.people[-1:]:
        person.executions = sorted({*person.executions, *(key for (key,) in keys)})
    orders.is_unfinished = True
    privacy.store_orders(lake, orders)
    progress.info("Forgetting")
    totals, waits = _totals(db), db.execute(sql_files.query("waiting_owners")).fetchall()
    whole = Rewriter(db, lake, contents, orders, settings).whole()
    db.close()
    journal.forget(Journal(lake.root), orders, waits)
    draft = build.load(data, whole, settings, cleanup, from_nothing=True)
    assert draft.db
    if differing := sorted(totals ^ _totals(draft.db), key=str):
        draft.db.close()
        audit.delete_spare(lake, contents, audit.examine(lake, contents), loaded_through=0)
        raise TotalsChanged(
            f"{data}: no job was forgotten, because the hours of group {differing[0][0] or '(none)'} and project"
            f" {differing[0][1] or '(none)'} would have changed; see that [attributes] takes neither from a user's name"
        )
    upkeep.revise(lake, contents, whole)
    return draft


def _finish(data: Path, settings: Settings, contents: Contents, orders: Orders) -> None:
    lake = Lake(data / "lake")
    audit.delete_spare(lake, contents, audit.examine(lake, contents), build_info.settled_through(data, contents.state))
    inbox.screen(lake.root, orders)
    outputs.renew(data, settings, orders, (data / FILE_NAME).exists())
    orders.is_unfinished = False
    privacy.store_orders(lake, orders)


def _publish(data: Path, settings: Settings, contents: Contents, orders: Orders, draft: Draft) -> None:
    """A folder that only harvests gets no warehouse."""
    if (data / FILE_NAME).exists():
        build.check(draft)
        build.publish(draft)
    _finish(data, settings, contents, orders)


def before_publishing(data: Path, settings: Settings, contents: Contents, draft: Draft, cleanup: ExitStack) -> Draft:
    """A run's draft, or a new one if it held what the orders cover. `after_publishing` must follow."""
    orders = privacy.orders(Lake(data / "lake"))
    if not orders or not (draft.db or orders.is_unfinished or settings.forget.after_days):
        return draft
    db = draft.db or build.whole(data, contents.state, settings, cleanup, may_be_trimmed=True)
    if not (due.find(db, orders) or orders.is_unfinished):
        if db is not draft.db:
            db.close()
        return draft
    if settings.warehouse.keep_days:
        db.close()
        db = build.whole(data, contents.state, settings, cleanup)
        due.find(db, orders)
    return _reduce(data, settings, contents, orders, db, cleanup)


def after_publishing(settings: Settings, contents: Contents, draft: Draft) -> None:
    orders = privacy.orders(Lake(draft.data / "lake"))
    if orders and orders.is_unfinished and draft.state.revised_at == contents.state.batch:
        _finish(draft.data, settings, contents, orders)


def after_harvest(data: Path, settings: Settings, contents: Contents, batch: Manifest, cleanup: ExitStack) -> None:
    """For a run that loads nothing. Only a warehouse can tell whose the events, DAGs and output in `batch` are."""
    if not (orders := privacy.orders(Lake(data / "lake"))):
        return
    if orders.is_unfinished or settings.forget.after_days or any(part.table != "ads" for part in batch.parts):
        db = build.whole(data, contents.state, settings, cleanup)
        if due.find(db, orders) or orders.is_unfinished:
            _publish(data, settings, contents, orders, _reduce(data, settings, contents, orders, db, cleanup))


def _check_request(owner: str | None, before: datetime | None) -> None:
    if (owner is None) == (before is None):
        raise UsageError("give either --owner NAME or --before DATE")
    if before and before.timestamp() > time.time():
        raise UsageError(f"--before {before:%Y-%m-%d %H:%M}: that is in the future; give a time that has passed")
    if owner is not None and (owner.startswith(PREFIX) or not re.fullmatch(f"{LETTER}(.*{LETTER})?", owner)):
        raise UsageError(f"--owner {owner}: give a user's own name, which begins and ends with a letter or a digit")


def _check_settings(data: Path, settings: Settings, state: Manifest) -> None:
    """They say which attributes hold a job's group, project and site. Any other attribute would go for good."""
    if not settings.file and settings.attributes.are_usual and state.runs and state.runs[-1].has_own_attributes:
        raise UsageError(f"{data}: its last run had its own [attributes]; name those settings with --config")
    info = build_info.read(data)
    built_with = info.subjects.get("harvest") if info else None
    if not settings.file and built_with not in (None, upgrade.subject_digests(settings)["harvest"]):
        raise UsageError(
            f"{data}: its warehouse was built with other settings or by another release; name the settings with"
            " --config, or run `condorlake rebuild` first"
        )


def _order_for(db: Connection, orders: Orders, owner: str, data: Path) -> Report:
    names = db.execute(sql_files.query("known_names"), {"owner": owner}).fetchall()
    people = {name: last for kind, name, last in names if kind == "person"}
    is_known = bool(orders.person(owner) or people.keys() & {owner, orders.stand_in(owner)})
    # A schedd's clock may be ahead of this one.
    person = orders.add(owner, max(time.time(), people.get(owner) or 0))
    orders.spare(owner, (name for _, name, _ in names))
    report = Report(due.find(db, orders, [owner]), person.stand_in)
    if not (is_known or db.execute(sql_files.query("traces_of_name"), {"name": owner}).fetchall()):
        users = [name for name in people if not name.startswith(PREFIX)]
        alike = difflib.get_close_matches(owner.lower(), users, 1)
        hint = f"did you mean {alike[0]}?" if alike else f"its users are {audit.some(users) or 'not known'}"
        raise UsageError(f"--owner {owner}: no job in {data} has that owner or accounting user; {hint}")
    pattern = words([owner])
    staying = [
        f"{kind} {name}" for kind, name, _ in names if pattern.search(name) and (kind, name) != ("person", owner)
    ]
    if staying:
        report.warnings.append(f"these have the name in their own, and keep it: {audit.some(staying)}")
    if pattern.search(str(data)):
        report.warnings.append(f"{data}: the warehouse records this path, which has the name; move the folder")
    return report


def _read_lake(data: Path) -> tuple[Lake, Contents]:
    contents = (lake := Lake(data / "lake")).read()
    audit.require_sound(lake, contents, audit.examine(lake, contents))
    return lake, contents


def forget(
    data: Path, settings: Settings, owner: str | None = None, before: datetime | None = None, is_dry_run: bool = False
) -> Report:
    """Forget a person, or the jobs that ended before a time. A dry run only finds out what would go."""
    _check_request(owner, before)
    data_folder.require_lake(data)
    with data_folder.locked(data, settings) as cleanup:
        _check_settings(data, settings, Lake(data / "lake").read().state)
        lake, contents = _read_lake(data) if is_dry_run else data_folder.open_lake(data)
        earlier, orders = privacy.orders(lake), orders_in_force(lake, settings) or new_orders()
        db = build.whole(data, contents.state, settings, cleanup)
        if before:
            orders.before = max(orders.before or 1, before.timestamp())
        report = _order_for(db, orders, owner, data) if owner else Report(due.find(db, orders))
        report.warnings += outputs.out_of_reach(data)
        if is_dry_run:
            return report
        outputs.delete_prefect_records(data)
        try:
            draft = _reduce(data, settings, contents, orders, db, cleanup)
        except TotalsChanged:
            privacy.store_orders(lake, earlier or Orders(orders.key))
            raise
        _publish(data, settings, contents, orders, draft)
    return report
