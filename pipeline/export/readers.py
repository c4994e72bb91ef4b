"""Keep an export that is for one group or owner free of everyone else's rows."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import UsageError
from ..warehouse.schema.sql_files import SqlFile, digest
from . import files

_MARK = "condorlake.readers"


def metadata(people: Mapping[str, str]) -> dict[str, str]:
    """What marks a file as theirs. It is a digest, since the export may have pseudonyms."""
    return {_MARK: digest(people.get("owner"), people.get("acct_group", "").lower())} if people else {}


def check_folder(output: Path, people: Mapping[str, str]) -> None:
    """Tables that an export does not write stay in its folder, so it must not have been made for other readers."""
    wanted = metadata(people).get(_MARK, "").encode()
    for path in files.one_of_each_table(output):
        if files.metadata(path).get(_MARK.encode(), b"") != wanted:
            raise UsageError(f"{output}: holds an export with another --group or --owner; name another folder")


def relations_to_hand_over(ours: Mapping[str, SqlFile], asked: Sequence[str]) -> dict[str, SqlFile]:
    """Those whose header says which of their rows belong to a group or an owner."""
    found = {name: file for name, file in ours.items() if "handed over" in file.header}
    if refused := [name for name in asked if name not in found]:
        raise UsageError(
            f'"{refused[0]}" cannot be exported for one group or owner; choose from {", ".join(sorted(found))}'
        )
    return found
