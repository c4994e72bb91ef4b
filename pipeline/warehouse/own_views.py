"""The operator's own views: one SELECT a file, named as the file. One with the name of a view of ours replaces it."""

from pathlib import Path

import duckdb

from ..lake.manifest import Issue
from .connection import Connection, first_line, identifier, literal
from .schema import sql_files


def _issue(path: Path | str, reason: str) -> Issue:
    return Issue(code="view_broken", kind="view", path=str(path), reason=reason)


def read(folder: str | None) -> tuple[dict[Path, str], list[Issue]]:
    texts, issues = {}, []
    if folder and not Path(folder).is_dir():
        issues.append(_issue(folder, "the folder of views does not exist"))
    for path in sorted(Path(folder).glob("*.[sS][qQ][lL]")) if folder else ():
        try:
            texts[path] = path.read_text("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            issues.append(_issue(path, f"view not created: {error}"))
    return texts, issues


def _create(db: Connection, name: str, text: str) -> None:
    statements = db.extract_statements(text)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise duckdb.InvalidInputException("the file must hold exactly one SELECT")
    description = " ".join(line[2:].strip() for line in sql_files.opening_comment(text))
    db.begin()
    try:
        db.execute(f"create or replace view {identifier(name)} as {statements[0].query}")
        db.execute(f"describe {identifier(name)}")  # fails if it reads the view that it has replaced
        db.execute(f"comment on view {identifier(name)} is {literal(description or name)}")
    except duckdb.Error:
        db.rollback()
        raise
    db.commit()


def _create_all(db: Connection, texts: dict[Path, str]) -> dict[Path, str]:
    """They may use each other in any order, so go round until a round creates none. Gives why the rest failed."""
    waiting = dict.fromkeys(texts, "")
    while True:
        failed = {}
        for path in waiting:
            try:
                _create(db, path.stem, texts[path])
            except duckdb.Error as error:
                failed[path] = first_line(error)
        if len(failed) in (0, len(waiting)):
            return failed
        waiting = failed


def create(warehouse: Connection, texts: dict[Path, str]) -> tuple[list[str], list[Issue]]:
    """Gives the names of the views created, and an issue for each broken one."""
    if not texts:
        return [], []
    ours = sql_files.public_relations()
    with warehouse.cursor() as db:
        db.execute("use warehouse.main")
        for path in (path for path in texts if path.stem.lower() not in ours):
            db.execute(f"drop view if exists {identifier(path.stem)}")
        failed = _create_all(db, texts)
        if any(path.stem.lower() in ours for path in texts):
            # A view that was created before one of ours was replaced has the columns of ours.
            failed = _create_all(db, texts)
    created = [path.stem.lower() for path in texts if path not in failed]
    return created, [_issue(path, f"view not created: {why}") for path, why in failed.items()]
