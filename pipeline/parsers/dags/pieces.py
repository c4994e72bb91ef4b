"""Store of a run's large files only what its last reading did not, and put them together again.

A large file becomes up to two rows. The first has its settled text: under the file's own role, or, if the last reading
had a beginning of that text, only the rest, under the role with a "+". The row with the role "end" has the last lines
of a dagman.out, which may be half written. No later reading builds on those.

The text is masked before it is cut, and compared as masked. A piece refers to all of the earlier text and not to a
length of it, so each piece can be masked again by itself.
"""

import re
from collections.abc import Collection, Iterable, Sequence

import xxhash

from .files import File
from .stamps import STAMP

Mark = tuple[int, str]  # the length of a file's settled text, and a digest of its role, its name and that text

CONTINUED = {"dagman_out+": "dagman_out", "dag+": "dag"}
_END = "end"
ROLES = (*CONTINUED, *CONTINUED.values(), _END, "home")  # of the rows that give a run its executions and nodes
_LARGE = 4096
# A message can have more lines, and each of DAGMan's arguments has its own. A secret may be known by the line before
# it, so no cut is made within either.
_NEW_MESSAGE = re.compile(rf"{STAMP} (?![^\n]*argv\[)[^\n]*\n")


def _settled_length(file: File) -> int:
    at = len(file.text)
    while file.role == "dagman_out" and at and not _NEW_MESSAGE.match(file.text, at):
        at = file.text.rfind("\n", 0, at - 1) + 1
    return at


def _mark(file: File, length: int) -> Mark:
    return length, xxhash.xxh3_64_hexdigest(f"{file.role}\n{file.name}\n{file.text[:length]}".encode())


def cut(files: Iterable[File], stored: Collection[Mark]) -> tuple[list[File], list[Mark]]:
    """The rows to store, and the marks to give the next reading. `stored` are the marks of the last one."""
    rows, marks = list[File](), list[Mark]()
    for file in files:
        if file.role not in CONTINUED.values() or (settled := _settled_length(file)) < _LARGE:
            rows.append(file)
            continue
        marks.append(_mark(file, settled))
        # Nothing says where a DAG file can be cut safely, so it is stored whole if it has changed at all.
        lengths = {own for own, _ in stored if own <= settled} if file.role == "dagman_out" else {settled}
        start = max((own for own in lengths if _mark(file, own) in stored), default=0)
        rows.append(file._replace(role=f"{file.role}+" if start else file.role, text=file.text[start:settled]))
        if settled < len(file.text):
            rows.append(file._replace(role=_END, text=file.text[settled:]))
    return rows, marks


def join(rows: Sequence[File], earlier: Iterable[Sequence[File]]) -> list[File] | None:
    """A reading's whole files, or None if a piece is missing. `earlier` has the readings before it, latest first."""
    texts = {(CONTINUED[row.role], row.name): [row.text] for row in rows if row.role in CONTINUED}
    unfinished, readings = set(texts), iter(earlier)
    while unfinished:
        found = {(CONTINUED.get(row.role, row.role), row.name): row for row in next(readings, ())}
        if not unfinished <= found.keys():
            return None
        for key in unfinished:
            texts[key].append(found[key].text)
        unfinished = {key for key in unfinished if found[key].role in CONTINUED}
    files: list[File] = []
    for row in rows:
        if role := CONTINUED.get(row.role):
            files.append(row._replace(role=role, text="".join(reversed(texts[role, row.name]))))
        elif row.role == _END:
            files[-1] = files[-1]._replace(text=files[-1].text + row.text)
        else:
            files.append(row)
    return files


def without_large_files(rows: Iterable[File]) -> list[File]:
    """What is left of a reading of which a piece is missing. Some of its dagman.out or DAG files would mislead."""
    return [row for row in rows if row.role not in ROLES]
