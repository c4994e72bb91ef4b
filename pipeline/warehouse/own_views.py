"""The operator's own views: one SELECT a file, named as the file."""

from pathlib import Path

import duckdb

from ..lake.manifest import Issue
from . import catalog
from .catalog import Definition
from .connection import Connection, identifier, literal


def read(folder: str | None) -> tuple[dict[Path, str], list[Issue]]:
    texts, issues = {}, []
    if folder and not Path(folder).is_dir():
        issues.append(Issue(kind="record", path=folder, reason="the folder of views does not exist"))
    for path in sorted(Path(folder).glob("*.[sS][qQ][lL]")) if folder else ():
        try:
            texts[path] = path.read_text("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            issues.append(Issue(kind="record", path=str(path), reason=f"view not created: {error}"))
    return texts, issues


def _create(db: Connection, name: str, text: str) -> None:
    statements = db.extract_statements(text)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise duckdb.InvalidInputException("the file must hold exactly one SELECT")
    db.execute(f"create view {identifier(name)} as {statements[0].query}")
    db.execute(f"comment on view {identifier(name)} is {literal(Definition(name, text).description or name)}")


def replace(db: Connection, texts: dict[Path, str]) -> list[Issue]:
    """Drop last night's and create tonight's. A broken one becomes an issue."""
    for (name,) in db.execute(catalog.definitions("queries")["view_names"].text).fetchall():
        if name not in catalog.definitions("views") and not name.startswith("internal."):
            db.execute(f"drop view {identifier(name)}")
    # They may use each other in any order, so go round until a round creates none.
    waiting = dict.fromkeys(texts, "")
    while True:
        failed = {}
        for path in waiting:
            try:
                _create(db, path.stem, texts[path])
            except duckdb.Error as error:
                failed[path] = str(error).partition("\n")[0]
        if len(failed) in (0, len(waiting)):
            break
        waiting = failed
    return [Issue(kind="record", path=str(path), reason=f"view not created: {why}") for path, why in failed.items()]
