"""Search folders, and recognise the files that are new or have changed."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import xxhash

from ..errors import SourceError
from ..lake.manifest import Cursor, Issue
from ..parsers import recognise
from . import access

_ROTATION = r"\.(?:old|\d+|\d{8}T\d{6})"
_UTF16 = (b"\xff\xfe", b"\xfe\xff")
_HEAD_DIGEST_BYTES = 4096


@dataclass(frozen=True)
class Place:
    """A file or folder to read."""

    path: str
    owner: int | None = None  # set when a user's job or file named it: only that user's files are read
    with_rotations: bool = False


@dataclass(frozen=True, slots=True)
class Found:
    path: str
    owner: int | None
    info: os.stat_result
    form: str | None  # None for an empty log
    head: str = ""
    header_bytes: int = 0  # of a global EventLog
    is_packed: bool = False


@dataclass
class Survey:
    changed: list[Found] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    dags: dict[str, int | None] = field(default_factory=dict)  # a dagman.out, and whose it must be
    issues: list[Issue] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)


def signature(info: os.stat_result) -> tuple[int, ...]:
    # ctime also catches an edit that put the modification time back.
    return info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns


def identify(head: bytes) -> tuple[str, int]:
    return recognise.global_log_header(head) or (xxhash.xxh3_64_hexdigest(head[:_HEAD_DIGEST_BYTES]), 0)


def is_rotation(path: str) -> bool:
    return bool(re.search(rf"(?:history|EventLog){_ROTATION}$", path))


def rotations(path: str) -> list[str]:
    folder, name = os.path.split(path)
    pattern = re.compile(rf"{re.escape(name)}(?:{_ROTATION})?(?:\.gz)?")
    try:
        return sorted(os.path.join(folder, other) for other in os.listdir(folder) if pattern.fullmatch(other))
    except OSError:
        return []


def _walk(folder: str, skipped: set[str], survey: Survey) -> Iterator[str]:
    def report(error: OSError) -> None:
        if error.filename == folder:
            raise SourceError(f"{folder}: {access.explain(error)}")
        if not isinstance(error, FileNotFoundError):
            reason = f"folder not searched: {access.explain(error)}"
            survey.issues.append(Issue(kind="source", path=access.printable(error.filename), reason=reason))

    for parent, folders, names in os.walk(folder, onerror=report):
        folders[:] = sorted(name for name in folders if name != ".git" and os.path.join(parent, name) not in skipped)
        yield from (os.path.join(parent, name) for name in sorted(names))


def _link_owner(path: str) -> int | None:
    """A link names a file too, so a user's link leads only to that user's files."""
    info = os.lstat(path)
    return info.st_uid if os.path.islink(path) and info.st_uid not in (0, os.geteuid()) else None


def _look(path: str, owner: int | None, cursors: Mapping[str, Cursor], survey: Survey) -> bool:
    """Note the file in `survey` if it is ours, and say whether it is."""
    if path in survey.seen:
        return True
    cursor = cursors.get(access.printable(path))
    if cursor and cursor.kind != "dag" and cursor.signature == signature(os.stat(path)):
        survey.unchanged.append(path)
    else:
        owner = _link_owner(path) if owner is None else owner
        with access.open_regular(path, owner) as (file, info):
            head, is_packed = access.read_up_to(file, recognise.HEAD_BYTES), access.is_packed(file)
        has_bare_returns = b"\n" not in head and b"\r" in head
        form = recognise.recognise(head.replace(b"\r", b"\n") if has_bare_returns else head, os.path.basename(path))
        if form and has_bare_returns and form not in ("json", "xml"):
            raise OSError("its lines end in a bare CR; save it with LF or CRLF")
        if form and head.startswith(_UTF16):
            raise OSError("UTF-16 text; save it as UTF-8")
        if form == "dagman":
            survey.dags[path] = owner
        elif form:
            survey.changed.append(Found(path, owner, info, form, *identify(head), is_packed))
        elif cursor or (not head.strip() and path.endswith(".log")):
            survey.changed.append(Found(path, owner, info, None))
        else:
            return not head.strip()
    survey.seen.add(path)
    return True


def search(place: Place, cursors: Mapping[str, Cursor], skipped: set[str], survey: Survey) -> bool:
    """Add what `place` holds to `survey`. False for a file that is not ours. Raises SourceError."""
    path = place.path
    is_folder = place.owner is None and os.path.isdir(path)
    if is_folder:
        paths = _walk(path, skipped, survey)
    elif os.path.exists(path + ".dagman.out"):
        paths = iter([path + ".dagman.out"])
    else:
        # What was at this path may have been renamed since, with records that we have not seen.
        cursor = cursors.get(path)
        has_moved = cursor and (not os.path.exists(path) or cursor.signature[:1] != (os.stat(path).st_ino,))
        paths = iter((rotations(path) if place.with_rotations or has_moved else []) or [path])

    is_ours = is_folder
    for file in paths:
        try:
            is_ours |= _look(file, place.owner, cursors, survey)
        except access.READ_ERRORS as error:
            if file == path:
                raise SourceError(f"{path}: {access.explain(error)}") from None
            if os.path.isfile(file):
                reason = f"not read: {access.explain(error)}"
                survey.issues.append(Issue(kind="record", path=access.printable(file), reason=reason))
    return is_ours
