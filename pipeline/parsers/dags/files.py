"""A DAG run as the lake keeps it: the text of its files, each with its role."""

import posixpath
from dataclasses import dataclass
from typing import NamedTuple

from . import language
from .dagman_out import Execution
from .language import Dag, Read

SHARED = "shared"  # other nodes or jobs write to the same file
GUESSED = "guessed"  # only its name suggests that the file is the job's
# The line that begins a quote from such a file, by the mark and whose file it is.
CAVEATS = {
    (SHARED, "node"): "[Other nodes write to this file too; these may be their words.]",
    (SHARED, "job"): "[Other jobs write to this file too; these may be their words.]",
    (GUESSED, "job"): "[This file was found by its name; it may be another job's.]",
}
NO = "no_"  # the roles no_stdout and no_stderr mark a file that could not be quoted; their text is the reason


class File(NamedTuple):
    """One stored file of a run. Its role is one of:

    - dagman_out, dag or submit: the text of such a file. A large one is stored in pieces; see pieces.py;
    - log: only the path of an event log;
    - link: `name` leads to `path` through a symbolic link;
    - options: arguments of condor_submit_dag that dagman.out does not show, one to a line;
    - home: `name` is DAGMan's working directory, relative to the DAG file's folder;
    - any other, such as stderr: evidence from the attempt that `execution`, `node` and `attempt` name. For a job
      outside a DAG there is no node, and `execution` is its GlobalJobId; or, if the file was found from its log,
      "STREAM:POSITION" of the event at which it failed.
    """

    role: str
    name: str  # as the DAG refers to it; of evidence, SHARED, GUESSED or empty
    path: str
    text: str
    execution: str | None = None
    node: str | None = None
    attempt: int | None = None


@dataclass(frozen=True)
class Layout:
    """Where a DAG ran, and where it is now."""

    dag_path: str
    files: list[str]  # the DAG files, relative to `home`
    home: str  # DAGMan's working directory
    first_home: str | None  # where that directory was when the DAG ran, if known

    def places(self, name: str) -> list[str]:
        """Where a file may be now, likeliest first."""
        if "\\" in name:  # from Windows, unless a file has that very name
            as_written = posixpath.join(self.home, name)
            return [*self.places(name.replace("\\", "/")), as_written]
        if not posixpath.isabs(name):
            candidates = [posixpath.join(self.home, name), posixpath.join(posixpath.dirname(self.dag_path), name)]
        elif self.first_home:
            moved = posixpath.join(self.home, posixpath.relpath(name, self.first_home))
            is_inside = posixpath.normpath(name).startswith(self.first_home + "/")
            candidates = [moved] if is_inside else [name, moved]
        else:
            candidates = [name]
        return list(dict.fromkeys(map(posixpath.normpath, candidates)))


def first_path(execution: Execution) -> str | None:
    """Where the DAG file was when it ran. The node log tells, unless a setting put that elsewhere."""
    named, log = execution.dag_files[0] if execution.dag_files else "", execution.node_log or ""
    if posixpath.isabs(named):
        return posixpath.normpath(named)
    is_beside = "/./" in log if named and "/" not in named else log.endswith(f"{named}.nodes.log")
    if posixpath.isabs(log) and log.endswith(".nodes.log") and is_beside:
        return posixpath.normpath(log.removesuffix(".nodes.log"))
    return None


def layout(dag_path: str, latest: Execution | None, found_home: str | None = None) -> Layout:
    """Work out a run's working directory and DAG files from its latest execution.

    For a DAG submitted by its absolute path dagman.out does not tell the directory, so `found_home` gives it.
    """
    folder, own_name = posixpath.split(dag_path)
    named = [name.replace("\\", "/") for name in latest.dag_files] if latest else []
    # `condor_submit_dag runs/x.dag` works in the folder above the DAG's.
    inner = posixpath.dirname(posixpath.normpath(named[0])) if named else ""
    ran_at = first_path(latest) if latest else None
    if found_home:
        inner = posixpath.relpath(folder, posixpath.normpath(posixpath.join(folder, found_home)))
    if posixpath.isabs(inner) or not folder.endswith("/" + inner) or not inner:
        inner = ""
    first_home = posixpath.dirname(ran_at) if ran_at else None
    if first_home and inner:
        first_home = first_home.removesuffix("/" + inner)
    # The first DAG file is the one beside dagman.out, also when both were renamed since.
    files = [posixpath.join(inner, own_name), *named[1:]]
    return Layout(dag_path, files, folder.removesuffix("/" + inner) if inner else folder, first_home)


def structure(where: Layout, latest: Execution | None, read: Read) -> Dag:
    """The run's nodes and links, with the nodes marked as done that its rescue file or save file lists."""
    rescue = latest.rescue if latest else None
    if latest and not rescue and latest.dag_files and latest.dag_files[0].endswith(".rescue"):
        rescue = latest.dag_files[0]  # long ago, the rescue file was itself submitted
    if latest and latest.save_file:
        is_bare = "/" not in latest.save_file
        rescue = posixpath.join(posixpath.dirname(where.files[0]), "save_files") if is_bare else ""
        rescue = posixpath.join(rescue, latest.save_file)
    return language.parse(where.files, rescue, read, bool(latest and latest.has_option("-usedagdir")))
