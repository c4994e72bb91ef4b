"""Decide how much of a warehouse must be made again when the program or the settings have changed.

A subject is a folder of sql/. Its tables are made again only if its digest differs, which covers all that shapes their
rows and nothing else: no comment, and no view.
"""

import ast
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import duckdb
import msgspec

from ..config import Settings
from ..lake.manifest import LASTING
from ..parsers.ads.fields import FIELDS
from .connection import connect
from .schema import models, sql_files
from .schema.cache import cached
from .schema.sql_files import SqlFile, digest

# The Python that shapes each subject's rows: these modules, and all the parsers that they import.
_PARSERS = {
    "jobs": "parsers/ads/facts.py",
    "events": "parsers/events/facts.py",
    "dags": "parsers/dags/facts.py",
    "matching": "parsers/matching/facts.py",
}
_LOADERS = (
    "parsers/facts.py",
    "parsers/rotations.py",
    "warehouse/bookkeeping.py",
    "warehouse/extract.py",
    "warehouse/runner.py",
)
_MATCHER = "warehouse/matches.py"
_ROW_KEYS = ("write", "forget", "runs before", "first columns", "dated by", "days from")

# The subjects that can be loaded again while the others stay; see load.py. A change to any other rebuilds everything.
_SEPARABLE = frozenset({"events", "ledger", "dags", "pool", "matching"})


def _syntax(path: Path) -> ast.Module:
    """Without comments, docstrings and layout."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return tree


def _imported(path: Path, tree: ast.Module) -> list[Path]:
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            found += [base.with_suffix(".py"), *(base / f"{alias.name}.py" for alias in node.names)]
    return [own for own in found if own.is_file() and own.is_relative_to(sql_files.PACKAGE / "parsers")]


def _parser_digest(module: str) -> str:
    trees, waiting = dict[Path, ast.Module](), [sql_files.PACKAGE / module]
    while waiting:
        if (path := waiting.pop()) not in trees:
            trees[path] = _syntax(path)
            waiting += _imported(path, trees[path])
    # That file also holds the columns' descriptions, so its fields go in by themselves.
    trees.pop(sql_files.PACKAGE / "parsers/ads/fields.py", None)
    return digest(sorted(map(ast.dump, trees.values())))


def _engine() -> object:
    """Some tables store DuckDB's hashes, which it does not promise to keep from one version to the next."""
    with connect() as db:
        hashed = db.execute("select hash('some longer text', 'a', 1::bigint, 1::smallint, to_timestamp(1), null)")
        return duckdb.__version__.partition(".")[0], hashed.fetchall()


def _python_digests() -> dict[str, str]:
    found = {subject: _parser_digest(module) for subject, module in _PARSERS.items()}
    found["harvest"] = digest([ast.dump(_syntax(sql_files.PACKAGE / module)) for module in _LOADERS], _engine())
    found["matching"] = digest(found["matching"], ast.dump(_syntax(sql_files.PACKAGE / _MATCHER)))
    return found


def _meaning(file: SqlFile) -> object:
    lines = [line.strip() for line in file.code.splitlines() if line.strip()]
    return file.name, lines, [file.header.get(key) for key in _ROW_KEYS]


@cache
def _accumulating() -> dict[str, list[models.Model]]:
    """By subject, the models whose rows build up over the loads. Summaries are made anew whenever the SQL changes."""
    found: dict[str, list[models.Model]] = {}
    for model in models.in_order().values():
        if not model.is_summary:
            found.setdefault(model.file.subject, []).append(model)
    return found


def subject_digests(settings: Settings) -> dict[str, str]:
    version = digest(sql_files.program_digest(), duckdb.__version__)
    python = msgspec.json.decode(cached(f"parsers-{version}", lambda: msgspec.json.encode(_python_digests())))
    found = {}
    for subject, own in _accumulating().items():
        used = (name for model in own for name in model.file.reads)
        macros = sql_files.reached_from(used, lambda file: file.kind == "macros")
        files = [model.file for model in own] + [file for file in macros if file.kind == "macros"]
        found[subject] = digest(sorted(map(digest, map(_meaning, files))), python.get(subject))
    keep_days = settings.warehouse.keep_days
    found["harvest"] = digest(
        found["harvest"],
        [(field.name, field.type, field.attributes, field.kinds) for field in FIELDS],
        sorted(LASTING),
        settings.attributes.without_masks,
        [(name, column.attribute, column.type) for name, column in settings.columns.items()],
        keep_days and (keep_days, _meaning(sql_files.by_name()["keep_days"])),
    )
    return found


def subjects_to_redo(old: Mapping[str, str], new: Mapping[str, str], settings: Settings) -> set[str] | None:
    """Those whose digests differ, and those that are made from them. None means everything."""
    subject_of = {model.name: subject for subject, own in _accumulating().items() for model in own}
    found, more = set[str](), {subject for subject in new if old.get(subject) != new[subject]}
    while more:
        found |= more
        more = {
            subject
            for subject, own in _accumulating().items()
            if subject not in found and any(subject_of.get(name) in found for model in own for name in model.inputs)
        }
    # With keep_days, the tables that would stay no longer hold all that the others are made from.
    return None if found - _SEPARABLE or (found and settings.warehouse.keep_days) else found


def tables_to_keep(redone: set[str]) -> set[str]:
    kept = (own for subject, own in _accumulating().items() if subject not in redone)
    return {model.name for own in kept for model in own if model.is_stored}


def fingerprints(build_id: str, zone: str, settings: Settings) -> dict[str, str]:
    """For each relation that is exported or kept by day. While it stays the same, only new records change the rows."""
    found, meaning = {}, cache(lambda name: digest(_meaning(sql_files.by_name()[name])))
    in_tables = {"thresholds": settings.alerts, "site_rules": settings.rules, "rates": settings.rates}
    for file in (*sql_files.with_key("export"), *sql_files.with_key("days from")):
        # build_id stands for the tables that accumulate.
        used = sql_files.reached_from(
            [file.name, *file.listed("export reads")],
            lambda own: (model := models.in_order().get(own.name)) is None or not model.is_stored or model.is_summary,
        )
        found[file.name] = digest(build_id, zone, [(meaning(own.name), in_tables.get(own.name)) for own in used])
    return found
