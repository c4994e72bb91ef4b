"""Search folders, and recognise the files that are new or have changed."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import xxhash

from ...errors import SourceError
from ...lake.manifest import Cursor, Issue
from ...parsers import formats, recognise, rotations
from ..dags import elsewhere
from . import access
from .unrelated import Unrelated

_HEAD_DIGEST_BYTES = 4096
NOT_OURS = "not an HTCondor event log, ad file or dagman.out in UTF-8"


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
    form: str | None  # a key of FORMATS; None for a log that is empty, or no longer a log
    head: str = ""  # a digest of its first bytes; of a global EventLog, its id
    header_bytes: int = 0  # of a global EventLog
    is_packed: bool = False


@dataclass
class Survey:
    """What the searches of one harvest have found."""

    cursors: Mapping[str, Cursor]  # of earlier harvests
    skipped: set[str]  # folders that are not searched
    unrelated: Unrelated
    changed: list[Found] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    dags: dict[str, int | None] = field(default_factory=dict)  # each dagman.out, and the user id that must own it
    issues: list[Issue] = field(default_factory=list)
    linked_folders: list[str] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)

    def not_read(self, path: str, reason: str, account: str | int | None = None) -> None:
        where = access.printable(path)
        self.issues.append(Issue(code="file_unreadable", path=where, reason=f"not read: {reason}", account=account))


def signature(info: os.stat_result) -> tuple[int, ...]:
    """A file is not opened again while this is unchanged. ctime catches an edit that reset the modification time."""
    return info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns


def head_of(data: bytes) -> str:
    """What recognises a file by its first bytes: the id of a global EventLog, or else a digest."""
    header = recognise.global_header(data)
    return header.id if header else head_digest(data)


def head_digest(data: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(data[:_HEAD_DIGEST_BYTES])


def is_rotation(path: str) -> bool:
    """Whether this is a closed rotation, to which nothing more will be written.

    The suffix alone does not prove it, since a user may well call a live log job.log.1.
    """
    original = rotations.rotated_from(path)
    return original != path and (original.endswith(("history", "EventLog")) or os.path.exists(original))


def files_of_log(path: str) -> list[str]:
    """The file, if it exists, and the files that it was rotated to."""
    folder, name = os.path.split(path)
    try:
        return sorted(os.path.join(folder, other) for other in os.listdir(folder) if rotations.is_file_of(name, other))
    except OSError:
        return []


def _walk(folder: str, survey: Survey) -> Iterator[str]:
    def report(error: OSError) -> None:
        if error.filename == folder:
            raise SourceError(access.explain(error))
        if not isinstance(error, FileNotFoundError):
            reason = f"folder not searched: {access.explain(error)}"
            survey.issues.append(Issue(code="folder_unreadable", path=access.printable(error.filename), reason=reason))

    for parent, folders, names in os.walk(folder, onerror=report):
        if "FORMAT" in names and "manifests" in folders:
            reason = "a lake inside a source folder, which is not read; if it is another machine's, make it a source"
            survey.issues.append(Issue(code="lake_not_read", path=access.printable(parent), reason=reason))
        inner = {name: os.path.join(parent, name) for name in sorted(folders) if name != ".git"}
        folders[:] = [name for name, path in inner.items() if path not in survey.skipped]
        survey.linked_folders += filter(os.path.islink, inner.values())
        yield from (os.path.join(parent, name) for name in sorted(names))


def _link_owner(path: str) -> int | None:
    """For a symbolic link that another user made, that user's id: it may lead only to that user's files."""
    info = os.lstat(path)
    return info.st_uid if os.path.islink(path) and info.st_uid not in (0, os.geteuid()) else None


def _classify(path: str, owner: int | None, survey: Survey) -> bool:
    """Add the file to `survey` as changed, unchanged or a dagman.out. Returns False if it is not HTCondor's."""
    if path in survey.seen:
        return True
    last_read, file_signature = survey.cursors.get(access.printable(path)), signature(os.stat(path))
    cursor = last_read if last_read and last_read.kind != "dag" else None
    if cursor and cursor.signature == file_signature:
        survey.unchanged.append(path)
    elif (
        last_read and not cursor and last_read.records and last_read.signature[: len(file_signature)] == file_signature
    ):
        survey.dags[path] = _link_owner(path) if owner is None else owner
    elif not cursor and survey.unrelated.has(path, file_signature):
        return False
    else:
        owner = _link_owner(path) if owner is None else owner
        with access.open_regular(path, owner) as opened:
            data = opened.read_up_to(recognise.HEAD_BYTES)
        form = formats.name_of(recognise.Head(data, os.path.basename(path)))
        if form == formats.DAGMAN:
            survey.dags[path] = owner
        elif form:
            header = recognise.global_header(data)
            header_bytes = header.length if header else 0
            survey.changed.append(Found(path, owner, opened.info, form, head_of(data), header_bytes, opened.is_packed))
        elif cursor or (not data.strip() and path.endswith(".log")):
            head = head_digest(data) if data.strip() else ""
            survey.changed.append(Found(path, owner, opened.info, None, head))
        elif data.strip():
            survey.unrelated.add(path, file_signature)
            return False
        else:
            return True
    survey.seen.add(path)
    return True


def search(place: Place, survey: Survey) -> bool:
    """Add the files at `place` to `survey`. Returns False for a file that is not HTCondor's. Raises SourceError."""
    path = access.without_linked_folders(place.path)
    is_folder = place.owner is None and os.path.isdir(path)
    if is_folder:
        paths = _walk(path, survey)
    elif os.path.exists(path + ".dagman.out"):
        paths = iter([path + ".dagman.out"])
    elif out := elsewhere.dagman_out(path, place.owner):
        paths = iter([out])
    else:
        # What was at this path may have been renamed since, with records that we have not seen.
        cursor = survey.cursors.get(path)
        has_moved = cursor and (not os.path.exists(path) or cursor.signature[:1] != (os.stat(path).st_ino,))
        paths = iter((files_of_log(path) if place.with_rotations or has_moved else []) or [path])

    is_ours, unrecognised = is_folder, []
    for file in paths:
        try:
            if _classify(file, place.owner, survey):
                is_ours = True
            elif not is_folder or rotations.is_pool_log(file):
                unrecognised.append(file)
        except (*access.READ_ERRORS, formats.Refused) as error:
            if file == path:
                raise SourceError(access.explain(error)) from None
            if os.path.isfile(file):
                survey.not_read(file, access.explain(error), place.owner)
    for file in unrecognised if is_ours else ():
        # In a folder, a file named "history" may be anyone's, unless it is a rotation of one of ours.
        if not is_folder or survey.seen.intersection(files_of_log(rotations.rotated_from(file))):
            survey.not_read(file, NOT_OURS, place.owner)
    return is_ours
