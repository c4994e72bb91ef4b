"""The operator's own views: one SELECT a file, named as the file."""

from pathlib import Path

import duckdb

from ..lake.manifest import Issue
from .connection import Connection, first_line, identifier, literal
from .sql_files import SqlFile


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
    db.execute(f"create view {identifier(name)} as {statements[0].query}")
    db.execute(f"comment on view {identifier(name)} is {literal(SqlFile(name, text).description or name)}")


def create(db: Connection, texts: dict[Path, str]) -> list[Issue]:
    """A broken one becomes an issue."""
    # They may use each other in any order, so go round until a round creates none.
    waiting = dict.fromkeys(texts, "")
    while True:
        failed = {}
        for path in waiting:
            try:
                _create(db, path.stem, texts[path])
            except duckdb.Error as error:
                failed[path] = first_line(error)
        if len(failed) in (0, len(waiting)):
            break
        waiting = failed
    return [_issue(path, f"view not created: {why}") for path, why in failed.items()]
