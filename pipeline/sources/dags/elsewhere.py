"""Find the parts of a DAG run that are not in the DAG file's folder.

With -outfile_dir, dagman.out is elsewhere. If the DAG was submitted by an absolute path, its working directory may be.
"""

import os
import re

from ...parsers import limits, recognise
from ...parsers.dags import dagman_out as parser
from ...parsers.dags import language
from ...parsers.dags.files import first_path
from ...parsers.text import decode
from ..files import access

_OUTFILE_DIR = re.compile(r'(?i)argv\[\d+\] == "-outfile_dir"\s*\n.*argv\[\d+\] == "(.*)"')
_OUTFILE_SETTING = re.compile(r"_CONDOR_DAGMAN_LOG='?((?:' '|[^\s;'\"])+)")
_LEVELS = 4  # how many folders, from the DAG file's upwards, are tried as its working directory


def _owner(path: str) -> int | None:
    return os.stat(path).st_uid if os.path.exists(path) else None


def dag_file(out: str, beside: str) -> str | None:
    """The DAG file of the dagman.out `out`, if -outfile_dir separated the two; otherwise None.

    `beside` is the path that the DAG file would have without that option.
    """
    try:
        with access.open_regular(out, None) as opened:
            text, owner = decode(opened.read_up_to(recognise.HEAD_BYTES)), opened.info.st_uid
    except access.READ_ERRORS:
        return None
    option = _OUTFILE_DIR.search(text)
    first = parser.parse(text)[0] if option else None
    if not option or not first or not first.dag_files or not (ran_at := first_path(first)):
        return None
    named = os.path.normpath(first.dag_files[0])
    first_home = os.path.dirname(ran_at) if os.path.isabs(named) else ran_at.removesuffix(named)
    # The two folders may have moved together since.
    way = os.path.relpath(ran_at, os.path.join(first_home, option[1]))
    paths = (os.path.normpath(os.path.join(os.path.dirname(beside), way)), ran_at)
    found = next((path for path in paths if _owner(path) == owner), None)
    return None if not found or os.path.exists(found + ".dagman.out") else access.without_linked_folders(found)


def dagman_out(dag_path: str, owner: int | None) -> str | None:
    """The reverse of `dag_file`: find a DAG's dagman.out by the .condor.sub file. Both must belong to one user."""
    try:
        text = decode(access.read_whole(dag_path + ".condor.sub", owner, limits.SUBMIT_FILE_BYTES))
    except access.READ_ERRORS:
        return None
    if not (setting := _OUTFILE_SETTING.search(text)):
        return None
    for level in range(_LEVELS):
        out = os.path.normpath(os.path.join(os.path.dirname(dag_path), *[".."] * level, setting[1].replace("' '", " ")))
        if _owner(out) is not None and owner in (None, _owner(out)) and dag_file(out, out) == dag_path:
            return access.without_linked_folders(out)
    return None


def home(dag_path: str, latest: parser.Execution | None, read: language.Read) -> str | None:
    """Guess the working directory of a DAG that was submitted by its absolute path, since DAGMan does not log it.

    It is the folder, at or above the DAG file's, from which most of the nodes' submit files can be found. The result is
    relative to the DAG file's folder, such as "..".
    """
    if not latest or not latest.dag_files or not os.path.isabs(latest.dag_files[0]):
        return None
    if latest.has_option("-usedagdir"):
        return "."
    folder, name = os.path.split(dag_path)
    try:
        nodes = language.parse([name], None, {name: read(name) or ""}.get).nodes.values()
    except limits.LimitError:
        return None
    files = {os.path.join(node.directory, node.submit) for node in nodes if not node.description}
    relative = sorted(file for file in files if not os.path.isabs(file))[:20]
    ways = ["/".join([".."] * level) or "." for level in range(min(_LEVELS, folder.count("/")))]
    counts = [sum(os.path.isfile(os.path.join(folder, way, file)) for file in relative) for way in ways]
    return ways[counts.index(max(counts))] if any(counts) else None
