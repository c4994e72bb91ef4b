"""Run a report's queries on two connections at once. Planning is most of their cost, and takes one core each."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

from ..warehouse.connection import Connection, twin_of
from ..warehouse.schema import sql_files
from ..warehouse.schema.sql_files import SqlFile

Result = TypeVar("Result")


def _work_out_once(db: Connection, views: Iterable[str]) -> None:
    """The morning's files read these views by their bare names, which then mean the temporary tables."""
    for name in views:
        db.execute(f"create temp table if not exists {name} as from internal.{name}")


def run(db: Connection, files: Sequence[SqlFile], work: Callable[[Connection, SqlFile], Result]) -> list[Result]:
    """Gives work(connection, file) for each file."""
    needs = {
        file.path: [used.name for used in sql_files.reached_from(file.reads) if "morning" in used.header]
        for file in files
    }
    # Only `db` has the temporary tables. Any other file is taken by whichever connection is free.
    own, others = [file for file in files if needs[file.path]], iter([file for file in files if not needs[file.path]])
    with twin_of(db) as twin, ThreadPoolExecutor(1) as thread:
        beside = thread.submit(lambda: {file.path: work(twin, file) for file in others})
        _work_out_once(db, sorted(set(chain(*needs.values()))))
        found = {file.path: work(db, file) for file in chain(own, others)} | beside.result()
    return [found[file.path] for file in files]
