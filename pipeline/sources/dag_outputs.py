"""Find what each attempt of a node wrote."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ..parsers import evidence, submit_file
from ..parsers.dag_bundle import SHARED, File
from ..parsers.dag_language import Dag, Node
from ..parsers.dagman_out import Execution

# Reads the first of some names that exists, in the way a role needs: gives its path and text.
Fetch = Callable[[list[str], str], tuple[str, str] | None]

_JOB_TROUBLE = ("job_failed", "job_signalled", "held", "aborted")


@dataclass(slots=True)
class _Attempt:
    execution: str | None
    number: int | None
    cluster: int | None = None
    proc: int = 0  # the first one in trouble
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
            attempt, (stage, _, result) = own[-1], step.kind.partition("_")
            attempt.cluster = attempt.cluster if step.cluster is None else step.cluster
            attempt.has_ended |= step.kind == "terminated" or stage == "job"
            attempt.has_run |= attempt.has_ended or step.kind == "execute"
            if step.kind in _JOB_TROUBLE and not attempt.has_job_trouble:
                attempt.has_job_trouble, attempt.proc = True, max(step.proc or 0, 0)
            elif step.kind == "released":
                attempt.has_job_trouble = False
            elif stage in ("pre", "post"):
                attempt.scripts |= {stage}
                attempt.failed_scripts |= {stage} if result in ("failed", "signalled") else set()
    return by_node


class Outputs:
    def __init__(self, fetch: Fetch, vars_placing: str) -> None:
        self._fetch, self._vars_placing = fetch, vars_placing
        self._descriptions: dict[str, list[submit_file.Statement]] = {}
        self._writers: Counter[str] = Counter()  # nodes, by the output file that they name
        self.log_names: set[str] = set()

    def _description(self, node: Node) -> list[submit_file.Statement]:
        def read(role: str, name: str) -> str:
            return (self._fetch([posixpath.join(node.directory, name)], role) or ("", ""))[1]

        key = f"{node.directory}\n{node.description or node.submit}"
        if key not in self._descriptions:
            text = node.description or read("submit", node.submit)
            self._descriptions[key] = submit_file.parse(text, partial(read, "submit"), partial(read, "items"))
        return self._descriptions[key]

    def _names(self, node: Node, attempt: _Attempt, *commands: str) -> list[str]:
        """Where the file that a submit command names may be."""
        placings = node.placings or {}
        after = {k: v for k, v in node.variables.items() if placings.get(k, self._vars_placing) == "append"}
        macros = submit_file.macros_of(self._description(node), attempt.proc, node.variables, after)
        written = next((macros[command] for command in commands if macros.get(command)), None)
        if not written or written == "/dev/null":
            return []
        macros |= {"job": node.name, "node_name": node.name, "dag_node_name": node.name}
        macros |= {"retry": str((attempt.number or 1) - 1)} | dict.fromkeys(("process", "procid"), str(attempt.proc))
        if attempt.cluster is not None:
            macros |= dict.fromkeys(("cluster", "clusterid"), str(attempt.cluster))
        name = submit_file.expand(written, macros)
        folder = submit_file.expand(macros.get("initialdir") or macros.get("initial_dir", ""), macros)
        if name is None or folder is None:
            return []
        beside_submit_file = posixpath.join(node.directory, posixpath.dirname(node.submit), name)
        return list(dict.fromkeys([posixpath.join(node.directory, folder, name), beside_submit_file]))

    def _job_output(self, node: Node, attempts: list[_Attempt]) -> Iterator[File]:
        # Pegasus and Euryale keep each attempt's output under a number, counting every job that reached POST.
        jobs = [attempt for attempt in attempts if attempt.has_run or "post" in attempt.scripts]
        for role, commands in (("stdout", ("output", "stdout")), ("stderr", ("error", "stderr"))):
            names = [tuple(self._names(node, attempt, *commands)) for attempt in jobs]
            last_user, users = {name: at for at, name in enumerate(names)}, Counter(names)
            self._writers.update(f"{role} {name[0]}" for name in users if name)
            for at, attempt in enumerate(jobs):
                is_wanted = attempt.has_job_trouble or "post" in attempt.failed_scripts
                if not is_wanted and role == "stderr":
                    continue
                suffixes = [f".{at:03d}", f".{at}"] * ("post" in node.scripts)
                # A name that every attempt shares holds the last one's words, and only once it has ended.
                if last_user[names[at]] == at and (attempt.has_ended or users[names[at]] == 1):
                    suffixes.append("")
                candidates = [name + suffix for suffix in suffixes for name in names[at]]
                record = self._fetch(candidates, "kickstart") if role == "stdout" else None
                if found := record or (is_wanted and self._fetch(candidates, "tail")):
                    yield attempt.file(node, "kickstart" if record else role, *found, f"{role} {names[at][0]}")

    def _script_output(self, node: Node, attempts: list[_Attempt]) -> Iterator[File]:
        for script in ("pre", "post"):
            ran = [attempt for attempt in attempts if script in attempt.scripts]
            if not any(script in attempt.failed_scripts for attempt in ran):
                continue
            debug_file = node.scripts.get(script)
            if debug_file and (found := self._fetch([posixpath.join(node.directory, debug_file)], "notes")):
                runs = evidence.script_runs(found[1], node.name, script)
                for attempt, text in zip(ran[::-1], runs[::-1], strict=False):
                    yield attempt.file(node, f"{script}_output", found[0], text)
            elif script == "pre":
                for at, attempt in enumerate(ran):
                    if found := self._fetch([f"{node.name}.pre.log.{at:03d}"], "tail"):  # Pegasus's planner
                        yield attempt.file(node, "pre_output", *found)
        notes = posixpath.join(node.directory, re.sub(r"\.sub$", "", node.submit) + ".dbg")
        ran = [attempt for attempt in attempts if "pre" in attempt.scripts]
        if ran and (found := self._fetch([notes], "notes")):
            for attempt, text in zip(ran[::-1], evidence.euryale_attempts(found[1])[::-1], strict=False):
                yield attempt.file(node, "euryale", found[0], text)

    def collect(self, dag: Dag, executions: list[Execution]) -> list[File]:
        """Without a dagman.out nothing is known of attempts, and only kickstart records are looked for."""
        by_node = _attempts(executions)
        found: list[File] = []
        for node in dag.nodes.values():
            attempts = (
                by_node.get(node.name, []) if executions else [_Attempt(None, None, has_run=True, has_ended=True)]
            )
            found += self._script_output(node, attempts)
            if attempts and node.kind != "subdag" and not node.is_noop:
                found += self._job_output(node, attempts)
                self.log_names.update(self._names(node, attempts[-1], "log")[:1])
        return [file._replace(name=SHARED if self._writers[file.name] > 1 else "") for file in found]
