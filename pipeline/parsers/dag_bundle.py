"""A DAG run as the lake keeps it: the text of its files, each with its role."""

import posixpath
from dataclasses import dataclass
from typing import NamedTuple

from . import dag_language
from .dag_language import Dag, Read
from .dagman_out import Execution

SHARED = "shared"  # other nodes write to the same file


class File(NamedTuple):
    role: str  # dagman_out, dag, submit or log; else evidence, of the attempt that the last three fields name
    name: str  # as the DAG refers to it; of evidence, SHARED or empty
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
    first_home: str | None  # the same when it ran

    def places(self, name: str) -> list[str]:
        """Where a file may be now, likeliest first."""
        if not posixpath.isabs(name):
            candidates = [posixpath.join(self.home, name), posixpath.join(posixpath.dirname(self.dag_path), name)]
        elif self.first_home:
            moved = posixpath.join(self.home, posixpath.relpath(name, self.first_home))
            is_inside = posixpath.normpath(name).startswith(self.first_home + "/")
            candidates = [moved] if is_inside else [name, moved]
        else:
            candidates = [name]
        return list(dict.fromkeys(map(posixpath.normpath, candidates)))


def layout(dag_path: str, latest: Execution | None) -> Layout:
    folder, own_name = posixpath.split(dag_path)
    named = latest.dag_files if latest else []
    # `condor_submit_dag runs/x.dag` works in the folder above the DAG's.
    inner = posixpath.dirname(posixpath.normpath(named[0])) if named else ""
    if posixpath.isabs(inner) or not folder.endswith("/" + inner) or not inner:
        inner = ""
    first_home = None
    if latest and latest.node_log and posixpath.isabs(latest.node_log):
        first_home = posixpath.normpath(posixpath.dirname(latest.node_log)).removesuffix("/" + inner)
    # The first DAG file is the one beside dagman.out, also when both were renamed since.
    files = [posixpath.join(inner, own_name), *named[1:]]
    return Layout(dag_path, files, folder.removesuffix("/" + inner) if inner else folder, first_home)


def structure(where: Layout, latest: Execution | None, read: Read) -> Dag:
    rescue = latest.rescue if latest else None
    if latest and not rescue and latest.dag_files and latest.dag_files[0].endswith(".rescue"):
        rescue = latest.dag_files[0]  # long ago, the rescue file was itself submitted
    return dag_language.parse(where.files, rescue, read, bool(latest and latest.in_own_directories))
