"""Find what each attempt of a node wrote."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

from ...parsers.dags import evidence, submit_file
from ...parsers.dags.dagman_out import Execution
from ...parsers.dags.files import NO, SHARED, File
from ...parsers.dags.language import Dag, Node


class Fetched(NamedTuple):
    path: str
    text: str


class Folder(Protocol):
    """The files of a run, by the names that its DAG gives them."""

    def fetch(self, names: list[str], role: str) -> Fetched | None:
        """Read the first of `names` that exists. `role` decides how much of it is read."""

    def absence(self, names: list[str]) -> Fetched:
        """The path of a file that could not be fetched, and why: missing or unreadable."""

    def match(self, directory: str, pattern: str, kind: str) -> list[str]:
        """The names that `queue matching` finds."""


class _Candidates(NamedTuple):
    """Where the file that a submit command names may be."""

    names: tuple[str, ...] = ()
    absence: str | None = None  # why there are none: unset or unresolved
    is_assumed: bool = False  # a macro that these files do not define was taken to be empty


# Submit commands whose values a diagnosis uses, and all those that its advice may ask the user to change.
_QUOTED_COMMANDS = ("request_memory", "request_disk", "periodic_hold")
_ADVISED_COMMANDS = (*_QUOTED_COMMANDS, "periodic_remove", "allowed_job_duration", "allowed_execute_duration")
# A job held for one of these has ended, and its output has come back.
HELD_AT_EXIT = re.compile(r"(?i)transfer output|STARTER .* failed to send|OnExitHold")


@dataclass(slots=True)
class _Attempt:
    execution: str | None
    number: int | None
    cluster: int | None = None
    proc: int = 0  # the first of the cluster's jobs that failed or was held
    has_run: bool = False
    has_ended: bool = False
    has_job_trouble: bool = False
    scripts: frozenset[str] = frozenset()
    failed_scripts: frozenset[str] = frozenset()

    def file(self, node: Node, role: str, path: str, text: str, name: str = "") -> File:
        return File(role, name, path, text, self.execution, node.name, self.number)


def _attempts(executions: list[Execution]) -> dict[str, list[_Attempt]]:
    by_node: dict[str, list[_Attempt]] = defaultdict(list)
    for execution in executions:
        for step in execution.steps:
            if step.node is None or step.kind.startswith("list_") or step.kind == "retry":
                continue
            own = by_node[step.node]
            if not own or (own[-1].execution, own[-1].number) != (execution.key, step.attempt):
                own.append(_Attempt(execution.key, step.attempt))
            attempt = own[-1]
            attempt.cluster = attempt.cluster if step.cluster is None else step.cluster
            attempt.has_ended |= step.stage == "terminated"
            attempt.has_ended |= step.stage == "held" and bool(HELD_AT_EXIT.search(step.text or ""))
            attempt.has_run |= attempt.has_ended or step.stage == "running"
            if step.stage in ("pre_script", "post_script"):
                script = step.stage.removesuffix("_script")
                attempt.scripts |= {script}
                attempt.failed_scripts |= {script} if step.is_failure else set()
            elif (step.is_failure or step.stage == "held") and not attempt.has_job_trouble:
                attempt.has_job_trouble, attempt.proc = True, max(step.proc or 0, 0)
            elif step.kind == "released":
                attempt.has_job_trouble = attempt.has_ended = False
    return by_node


class Outputs:
    def __init__(self, folder: Folder, latest: Execution | None) -> None:
        self._folder, self._fetch = folder, folder.fetch
        self._vars_placing, self._version = (latest.vars_placing, latest.version) if latest else ("append", None)
        self._descriptions: dict[str, submit_file.Description] = {}
        self._writers: Counter[str] = Counter()  # for each output file, how many nodes name it
        self.log_names: set[str] = set()

    def _description(self, node: Node) -> submit_file.Description:
        def read(role: str, name: str) -> str:
            found = self._fetch([posixpath.join(node.directory, name)], role)
            return found.text if found else ""

        key = f"{node.directory}\n{node.description or node.submit}"
        if key not in self._descriptions:
            text, match = node.description or read("submit", node.submit), partial(self._folder.match, node.directory)
            self._descriptions[key] = submit_file.parse(text, partial(read, "submit"), partial(read, "items"), match)
        return self._descriptions[key]

    def _macros(self, node: Node, attempt: _Attempt) -> dict[str, str]:
        placings = node.placings or {}
        after = {k: v for k, v in node.variables.items() if placings.get(k, self._vars_placing) == "append"}
        own = dict.fromkeys(("job", "node_name", "dag_node_name"), node.name)
        own |= {"retry": str((attempt.number or 1) - 1)} | dict.fromkeys(("process", "procid"), str(attempt.proc))
        cluster = submit_file.UNKNOWN if attempt.cluster is None else str(attempt.cluster)
        own |= dict.fromkeys(("cluster", "clusterid"), cluster)
        given = submit_file.macros_of(self._description(node), attempt.proc, own | node.variables, after, self._version)
        return given | own | {name: given[name] for name in own if name in node.variables}

    def _names(self, node: Node, attempt: _Attempt, *commands: str) -> _Candidates:
        """The paths that the first of these submit commands, such as `error`, can mean for this attempt."""
        macros, is_whole = self._macros(node, attempt), self._description(node).is_whole
        written = next((macros[command] for command in commands if macros.get(command)), "")
        if written.lower() in ("", "/dev/null", "nul"):
            return _Candidates(absence="unset" if is_whole or written else "unresolved")
        parts = (written, macros.get("initialdir") or macros.get("initial_dir", ""))
        name, folder = (submit_file.expand(part, macros) for part in parts)
        if (is_assumed := name is None or folder is None) and is_whole:
            name, folder = (submit_file.expand(part, macros, "") for part in parts)
        if not name or folder is None:
            return _Candidates(absence="unresolved")
        name, folder = name.strip('"'), folder.strip('"')
        beside_submit_file = posixpath.join(node.directory, posixpath.dirname(node.submit), name)
        names = dict.fromkeys([posixpath.join(node.directory, folder, name), beside_submit_file])
        return _Candidates(tuple(names), is_assumed=is_assumed)

    def _commands(self, node: Node, attempt: _Attempt) -> File:
        """A record of the node's resource requests, and of which commands the DAG sets through VARS."""
        macros = self._macros(node, attempt)
        values = {name: submit_file.expand(macros.get(name, ""), macros) for name in _QUOTED_COMMANDS}
        values["set_by_vars"] = " ".join(name for name in _ADVISED_COMMANDS if name in node.variables)
        return attempt.file(node, "commands", "", "".join(f"{k} = {v}\n" for k, v in values.items() if v))

    def _absence(self, named: _Candidates, is_overwritten: bool) -> Fetched:
        if named.absence:
            return Fetched("", named.absence)
        found = self._folder.absence(list(named.names))
        if found.text == "missing":
            # The configuration, or DAGMan, may have defined the macro.
            return Fetched("", "unresolved") if named.is_assumed else found
        return Fetched(found.path, "overwritten") if is_overwritten else found

    def _job_output(self, node: Node, attempts: list[_Attempt]) -> Iterator[File]:
        # Pegasus and Euryale rename each attempt's output to NAME.000, NAME.001 and so on, from their POST script.
        jobs = [attempt for attempt in attempts if attempt.has_run or "post" in attempt.scripts]
        # A DAGMan that is restarted logs its earlier jobs again, and those keep their numbers.
        numbers: dict[int, int] = {}
        places = [numbers.setdefault(attempt.cluster or -at - 1, len(numbers)) for at, attempt in enumerate(jobs)]
        for role, commands in (("stdout", ("output", "stdout")), ("stderr", ("error", "stderr"))):
            named = [self._names(node, attempt, *commands) for attempt in jobs]
            names = [own.names for own in named]
            last_user, users = {name: at for at, name in enumerate(names)}, Counter(names)
            self._writers.update(f"{role} {name[0]}" for name in users if name)
            for at, attempt in enumerate(jobs):
                is_wanted = attempt.has_job_trouble or "post" in attempt.failed_scripts
                if not is_wanted and role == "stderr":
                    continue
                suffixes = [f".{places[at]:03d}", f".{places[at]}"] if "post" in node.scripts else []
                # A file that several attempts write holds only the last one's output, and only once that has ended.
                if is_own := last_user[names[at]] == at and (attempt.has_ended or users[names[at]] == 1):
                    suffixes.append("")
                candidates = [name + suffix for suffix in suffixes for name in names[at]]
                record = self._fetch(candidates, "kickstart") if role == "stdout" else None
                if found := record or (is_wanted and self._fetch(candidates, "tail")):
                    yield attempt.file(node, "kickstart" if record else role, *found, f"{role} {names[at][0]}")
                elif is_wanted:
                    yield attempt.file(node, NO + role, *self._absence(named[at], not is_own))

    def _script_output(self, node: Node, attempts: list[_Attempt]) -> Iterator[File]:
        for script in ("pre", "post"):
            ran = [attempt for attempt in attempts if script in attempt.scripts]
            if not any(script in attempt.failed_scripts for attempt in ran):
                continue
            debug_file = node.scripts.get(script)
            if debug_file and (found := self._fetch([posixpath.join(node.directory, debug_file)], "notes")):
                runs = evidence.script_runs(found.text, node.name, script)
                for attempt, text in zip(ran[::-1], runs[::-1], strict=False):
                    yield attempt.file(node, f"{script}_output", found.path, text)
            elif script == "pre":
                for at, attempt in enumerate(ran):
                    if found := self._fetch([f"{node.name}.pre.log.{at:03d}"], "tail"):  # Pegasus's planner
                        yield attempt.file(node, "pre_output", *found)
        notes = posixpath.join(node.directory, re.sub(r"\.sub$", "", node.submit) + ".dbg")
        ran = [attempt for attempt in attempts if "pre" in attempt.scripts]
        if ran and (found := self._fetch([notes], "notes")):
            for attempt, text in zip(ran[::-1], evidence.euryale_attempts(found.text)[::-1], strict=False):
                yield attempt.file(node, "euryale", found.path, text)

    def collect(self, dag: Dag, executions: list[Execution]) -> list[File]:
        """The output of every node. Without a dagman.out attempts are unknown, so only kickstart records are read."""
        by_node = _attempts(executions)
        found: list[File] = []
        for node in dag.nodes.values():
            attempts = (
                by_node.get(node.name, []) if executions else [_Attempt(None, None, has_run=True, has_ended=True)]
            )
            found += self._script_output(node, attempts)
            if attempts and node.kind != "subdag" and not node.is_noop:
                found += (self._commands(node, attempt) for attempt in attempts if attempt.has_job_trouble)
                found += self._job_output(node, attempts)
                self.log_names.update(self._names(node, attempts[-1], "log").names[:1])
        return [file._replace(name=SHARED if self._writers[file.name] > 1 else "") for file in found]
