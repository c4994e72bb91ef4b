"""Find the stdout and stderr of a job of which only the event log is known.

The submit file that names the log also names those files. Without one, they are guessed from the log's name.
"""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from ...parsers.dags import submit_file
from ...parsers.dags.files import layout
from ...parsers.masks import Masks
from ..dags.runs import Reader, Run

_SUBMIT_NAME = re.compile(r"(?i)\.(?:sub|jdl|jds|job|cmd|htc|sdf|desc|condor)$|subm|^condor|^sub$")
_OUTPUT_NAME = re.compile(r"(?i)\.(?:log|err|error|out|output|stderr|stdout|py|gz|tar|root)$")
_MOST_SUBMIT_FILES = 200  # that are read for one log
_COMMANDS = {"stdout": ("output", "stdout"), "stderr": ("error", "stderr")}
_WORDS = {"stdout": ("out", "output", "stdout"), "stderr": ("err", "error", "errors", "stderr")}


class Named(NamedTuple):
    """Where a job's stdout or stderr is."""

    path: str
    is_guessed: bool = False
    is_of_cluster: bool = True  # another cluster would write to another file
    is_of_proc: bool = True  # and so would another job of this cluster
    has_siblings: bool = False  # the submit file queues several jobs


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]{1,18}", name)]


def _names(folder: str) -> frozenset[str]:
    with suppress(OSError):
        return frozenset(os.listdir(folder))
    return frozenset()


def _by_number(names: frozenset[str]) -> dict[int, list[str]]:
    """The names in which each number stands."""
    found = defaultdict(list)
    for name in sorted(names):
        for number in set(_numbers(name)):
            found[number].append(name)
    return found


def _submit_names(names: frozenset[str]) -> list[str]:
    return sorted([name for name in names if _SUBMIT_NAME.search(name) and not _OUTPUT_NAME.search(name)])


def _description(path: str, owner: int, masks: Masks) -> submit_file.Description:
    reader = Reader(Run(path, [], owner, (), 0), masks, layout(path, None))

    def read(role: str, name: str) -> str:
        found = reader.fetch([name], role)
        return found.text if found else ""

    return submit_file.parse(
        read("submit", path), partial(read, "submit"), partial(read, "items"), partial(reader.match, "")
    )


def _log_endings(description: submit_file.Description) -> tuple[str, ...]:
    """How the name of a log of this description can end: with the text after the last macro of a `log` command."""
    written = (own[1] for own in description.statements if isinstance(own, tuple) and own[0] == "log")
    return tuple(re.split(r"[/)]", value.strip('"'))[-1] for value in written)


def _paths(description: submit_file.Description, cluster: int, proc: int) -> dict[str, str | None]:
    """The job's log, stdout and stderr, relative to the folder from which it was submitted. None where unknown."""
    own = dict.fromkeys(("cluster", "clusterid"), str(cluster)) | dict.fromkeys(("process", "procid"), str(proc))
    macros = submit_file.macros_of(description, proc, own, {})

    def value(*commands: str) -> str | None:
        written = next((macros[command] for command in commands if macros.get(command)), "")
        return (text := submit_file.expand(written, macros)) and text.strip('"')

    folder = value("initialdir", "initial_dir")
    names = {role: value(*commands) for role, commands in ({"log": ("log",)} | _COMMANDS).items()}
    return {
        role: None if name is None or folder is None else os.path.normpath(os.path.join(folder, name or os.devnull))
        for role, name in names.items()
    }


class Search:
    """Only files of the log's owner are read. Each folder and submit file is read once."""

    def __init__(self, masks: Masks) -> None:
        self._names, self._by_number, self._submit_names = cache(_names), cache(_by_number), cache(_submit_names)
        self._description = cache(partial(_description, masks=masks))
        self._log_endings = cache(lambda path, owner: _log_endings(self._description(path, owner)))
        self._submit_files = cache(self._submit_files_near)

    def _submit_files_near(self, log: str, owner: int) -> list[str]:
        """In the log's folder, and in the two above it."""
        folder, name = os.path.split(log)
        folders = dict.fromkeys([folder, above := os.path.dirname(folder), os.path.dirname(above)])
        paths = [os.path.join(own, file) for own in folders for file in self._submit_names(self._names(own))]
        if len(paths) > _MOST_SUBMIT_FILES:  # there may be one for each job
            paths = [path for path in paths if os.path.splitext(os.path.basename(path))[0] in name][:_MOST_SUBMIT_FILES]
        return [path for path in paths if name.endswith(self._log_endings(path, owner))]

    def _by_submit_file(self, file: str, log: str, owner: int, cluster: int, proc: int) -> dict[str, Named]:
        description, folder = self._description(file, owner), os.path.dirname(file)
        own = _paths(description, cluster, proc)
        written_log = own.pop("log") or ""
        # An absolute path may be from before the folder was moved or copied.
        has_moved = os.path.isabs(written_log) and not os.path.exists(written_log)
        if os.path.realpath(os.path.join(folder, written_log)) != os.path.realpath(log) and not (
            has_moved and os.path.basename(written_log) == os.path.basename(log)
        ):
            return {}
        of_others = _paths(description, cluster + 1, proc), _paths(description, cluster, proc - 1 if proc else 1)
        # A job's step is defined only if a queue statement makes that job.
        found, has_siblings = {}, "step" in submit_file.macros_of(description, 1, {}, {})
        for role, name in ((role, name) for role, name in own.items() if name):
            path = os.path.join(folder, name)
            if has_moved and os.path.isabs(name) and name != os.devnull:
                path = os.path.join(os.path.dirname(log), os.path.relpath(name, os.path.dirname(written_log)))
            is_of_cluster, is_of_proc = (other[role] != name for other in of_others)
            found[role] = Named(os.path.normpath(path), False, is_of_cluster, is_of_proc, has_siblings)
        return found

    def _by_name(self, log: str, role: str, cluster: int, proc: int) -> Named | None:
        """A file whose name has the job's id; or else the log's name, with "err" or "out" in place of "log"."""
        folder, name = os.path.split(log)
        words = _WORDS[role]
        folders = [folder, *(os.path.join(own, word) for own in (os.path.dirname(folder), folder) for word in words)]
        with_id = [
            os.path.join(own, file)
            for own in folders
            for file in self._by_number(self._names(own)).get(cluster, ())
            if (numbers := _numbers(file))[numbers.index(cluster) + 1 :][:1] == [proc]
            and set(words).intersection(re.findall("[a-z]+", file.lower()))
        ]
        if len(with_id) == 1:
            return Named(with_id[0], True)
        before, found, after = name.rpartition("log")
        stem, ending = (before, after) if found else (os.path.splitext(name)[0] + ".", "")
        alike = (
            os.path.join(own, file)
            for own in folders
            for start in (stem, stem.replace(".condor.", "."))
            for word in words
            if (file := start + word + ending) in self._names(own)
        )
        return next((Named(path, True, False, False) for path in alike), None)

    def outputs(self, log: str, owner: int, cluster: int, proc: int) -> dict[str, Named]:
        """By role, stdout or stderr. One that cannot be found is left out."""
        named = [self._by_submit_file(file, log, owner, cluster, proc) for file in self._submit_files(log, owner)]
        found = {}
        for role in _COMMANDS:
            stated = {own[role].path: own[role] for own in named if role in own}
            present = [own for path, own in stated.items() if path != os.devnull and os.path.lexists(path)]
            if len(present) == 1:
                # If several submit files name this log, it is not known which of them made this job.
                found[role] = present[0]._replace(is_guessed=len(stated) > 1 and not present[0].is_of_cluster)
            elif guess := self._by_name(log, role, cluster, proc):
                found[role] = guess
            elif len(stated) == 1:
                [found[role]] = stated.values()
        return found
