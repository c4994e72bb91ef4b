"""Work out the arguments with which condor_submit_dag runs a DAG again as it was run before."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from .dagman_out import Execution
from .files import File, Layout

# The options that condor_submit_dag hands on to DAGMan. Left out are those that choose where a run begins, such as
# -force and -load_save, because a rerun goes on from the latest rescue file.
_WITH_VALUE = frozenset(
    "-maxjobs -maxidle -maxpre -maxpost -maxhold -priority -debug -notification -submitmethod -include_env -insert_env"
    " -batch-name".split()
)
_ALONE = frozenset(
    "-usedagdir -alwaysrunpost -dontalwaysrunpost -suppress_notification -dont_suppress_notification -import_env"
    " -allowversionmismatch -do_recurse -verbose".split()
)
_BATCH_NAME = re.compile(r'(?im)^(?:My\.|\+)JobBatchName\s*=\s*"(.*)"\s*$')
_APPENDED = re.compile(r"(?ims)^environment\s*=[^\n]*\n(?:notification\s*=[^\n]*\n)?(.*?)^queue\s*\Z")


def options_in_submit_file(text: str) -> list[str]:
    """The options that show only in the FILE.condor.sub that condor_submit_dag wrote."""
    name, appended = _BATCH_NAME.search(text), _APPENDED.search(text)
    options = ["-batch-name", name[1]] if name and "$(" not in name[1] else []
    lines = map(str.strip, appended[1].replace("\\\n", " ").splitlines()) if appended else ()
    return options + [word for line in lines if line and line[0] != "#" for word in ("-append", line)]


def _handed_on(execution: Execution) -> Iterator[str]:
    words = iter(execution.arguments)
    for option in map(str.lower, words):
        if option in _ALONE:
            yield option
        elif option in _WITH_VALUE and (value := next(words, "")):
            # Some versions hand on -maxidle even if it was not given.
            yield from () if (option, value) == ("-maxidle", execution.max_idle) else (option, value)


def arguments(where: Layout, latest: Execution | None, is_home_known: bool, files: Sequence[File]) -> list[str]:
    options = list(_handed_on(latest)) if latest else []
    options += (word for file in files if file.role == "options" for word in file.text.split("\n"))
    # condor_submit_dag refuses a second configuration file, so leave one that the DAG names to the DAG.
    is_in_dag = any(re.search(r"(?im)^[ \t]*CONFIG[ \t]", file.text) for file in files if file.role == "dag")
    if latest and latest.config_file and not is_in_dag:
        options += ["-config", where.places(latest.config_file)[0]]
    out_folder = next((posixpath.dirname(file.path) for file in files if file.role == "dagman_out"), None)
    if latest and latest.has_option("-outfile_dir") and out_folder:
        options += ["-outfile_dir", out_folder]
    first = where.files[0] if is_home_known else where.dag_path
    return [*options, *(f"./{name}" if name.startswith("-") else name for name in (first, *where.files[1:]))]
