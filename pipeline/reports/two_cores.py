"""Run a report's queries on two connections at once. Planning is most of their cost, and takes one core each."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from ..warehouse.connection import Connection, twin_of
from ..warehouse.schema import sql_files
from ..warehouse.schema.sql_files import SqlFile

Result = TypeVar("Result")


class _Group(NamedTuple):
    """Files that share views which are worked out once. A temporary table belongs to one connection."""

    views: set[str]
    files: list[SqlFile]


def _shared_views(file: SqlFile) -> set[str]:
    return {used.name for used in sql_files.reached_from(file.reads) if "morning" in used.header}


def _groups(files: Sequence[SqlFile]) -> list[_Group]:
    """Those with the most shared views come first, since they take longest."""
    groups: list[_Group] = []
    for file in files:
        views = _shared_views(file)
        joined, groups = [own for own in groups if own.views & views], [own for own in groups if not own.views & views]
        earlier = [one for own in joined for one in own.files]
        groups.append(_Group(views.union(*(own.views for own in joined)), [*earlier, file]))
    return sorted(groups, key=lambda group: -len(group.views))


def run(db: Connection, files: Sequence[SqlFile], work: Callable[[Connection, SqlFile], Result]) -> list[Result]:
    """Gives work(connection, file) for each file."""

    def take(connection: Connection, groups: Iterator[_Group]) -> dict[str, Result]:
        found: dict[str, Result] = {}
        for group in groups:
            # Files read these views by their bare names, which then mean the temporary tables. One may read another.
            for name in sorted(group.views, key=lambda name: len(_shared_views(sql_files.by_name()[name]))):
                connection.execute(f"create temp table if not exists {name} as from internal.{name}")
            found |= {file.path: work(connection, file) for file in group.files}
        return found

    waiting = iter(_groups(files))  # each group is taken by whichever connection is free
    with twin_of(db) as twin, ThreadPoolExecutor(1) as thread:
        beside = thread.submit(take, twin, waiting)
        found = take(db, waiting) | beside.result()
    return [found[file.path] for file in files]
