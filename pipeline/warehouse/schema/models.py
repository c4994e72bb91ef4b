"""The files of sql/*/tables/ and sql/*/staging/ are models: one SELECT, whose header says how its result is written.

docs/sql.md lists the rules.
"""

import graphlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from . import sql_files
from .sql_files import SqlFile

_RULE = re.compile(
    r"(?P<verb>append|replace all|replace|merge|scratch|view|) ?"
    r"(?:by \((?P<keys>[\w, ]+)\)(?: in (?P<source>\w+)| prefer \((?P<order>.+)\))?)?"
)


@dataclass(frozen=True)
class Rule:
    verb: str
    keys: list[str]
    source: str | None
    order: str | None

    @classmethod
    def parse(cls, file: SqlFile, key: str) -> "Rule":
        found = _RULE.fullmatch(file.header.get(key, "?"))
        if not found or (found["verb"] in ("replace", "merge") and not found["keys"]):
            raise ValueError(f"sql/{file.path}: its header has no valid `{key}:` line")
        return cls(found["verb"], re.findall(r"\w+", found["keys"] or ""), found["source"], found["order"])


@dataclass(frozen=True)
class Model:
    file: SqlFile
    write: Rule
    forget: Rule | None
    inputs: list[str]  # the staged tables, and the models that run before it

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def is_stored(self) -> bool:
        return self.write.verb not in ("scratch", "view")

    @property
    def is_summary(self) -> bool:
        """Whether it can be made anew at any time, from stored tables alone."""
        return self.write.verb == "replace all" and not any(map(holds_new_rows, self.inputs))


@cache
def in_order() -> dict[str, Model]:
    """Every model, in the order in which they run."""
    files = {file.name: file for file in sql_files.of_kind("staging", "tables")}
    files = {
        name: file
        for name, file in files.items()
        if file.kind == "staging" or file.header.get("write") not in (None, "constant")
    }
    found, order = {}, graphlib.TopologicalSorter[str]()
    for name, file in files.items():
        write, forget = Rule.parse(file, "write"), Rule.parse(file, "forget") if "forget" in file.header else None
        later = file.listed("runs before")
        read = [used for used in (*file.reads, write.source) if used and used not in (name, *later)]
        found[name] = Model(file, write, forget, [used for used in read if used in files or used.startswith("staged_")])
        order.add(name, *found[name].inputs, *([forget.source] if forget and forget.source else []))
        for used in later:
            order.add(used, name)
    return {name: found[name] for name in order.static_order() if name in found}


def holds_new_rows(name: str) -> bool:
    """Whether a model or staged table holds only what the current wave has brought."""
    model = in_order().get(name)
    if model and model.write.verb == "view":
        return any(map(holds_new_rows, model.inputs))
    return not model or not model.is_stored


def needed_for(names: Iterable[str]) -> set[str]:
    """The files that give these their rows: those that they read, and the models that say which rows to replace."""
    found, more = set[str](), set(names)
    while more:
        found |= more | {file.name for file in sql_files.reached_from(more)}
        rules = (rule for name, model in in_order().items() if name in found for rule in (model.write, model.forget))
        more = {rule.source for rule in rules if rule and rule.source} - found
    return found
