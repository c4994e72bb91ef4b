"""Parse a dagman.out into executions, one for each start of DAGMan. Each has the steps that DAGMan logged, in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import xxhash

from .stamps import STAMP

_NODE = r"(?:Job|Node|node|job) (?P<node>\S+)"
_ID = r"\((?P<cluster>-?\d{1,10})\.(?P<proc>-?\d{1,10})(?:\.-?\d+)?\)"
_CODE = r"(?P<code>-?\d{1,18}(?!\d))"
_RESULTS = {
    "succeeded": r"completed successfully",
    "failed": rf"failed with status {_CODE}?",
    "signalled": rf"(?:died on|failed with) (?:signal )?{_CODE}",
}

# Each kind of line, and the pattern that follows its time stamp. The first match wins.
_LINES = (
    ("submit_failure", r"Event: ULOG_SUBMIT_FAILURE [^{]*\{[^}]*\} (?P<text>.+)"),
    ("event", rf"Event: ULOG_(?P<text>\w+) for (?:HT)?Condor {_NODE} {_ID}(?: \{{(?P<stamp>[^}}]*)\}})?"),
    ("submitting", rf"Submitting (?:(?:HT)?Condor {_NODE}|node (?P<other>\S+) from)"),
    *((f"job_{name}", rf"{_NODE} job proc {_ID} {how}") for name, how in _RESULTS.items()),
    *(
        (f"{script}_{name}", rf"{script.upper()} [Ss]cript of {_NODE} {how}")
        for script in ("pre", "post")
        for name, how in _RESULTS.items()
    ),
    *((f"job_{name}", rf"Job (?P<node>\S+) {how}") for name, how in _RESULTS.items()),
    ("pre_started", rf"Running PRE script of {_NODE}\.\.\."),
    ("post_started", rf"Running POST script of {_NODE}\.\.\."),
    ("pre_skipped", r"PRE_SKIP return value .* with node (?P<node>\S+)"),
    ("retry", rf"(?:Retrying|Looking for retry of) node (?P<node>\S+) \(retry #{_CODE}"),
    ("hold_reason", r"Hold reason: (?P<text>.*)"),
    ("script_error", r"(?P<text>Create_Process\b.*(?:errno|[Ff]ail).*|ERROR: .*Create_Process.*)"),
    ("subdag_error", r"(?P<text>ERROR: condor_submit_dag -no_submit failed (?:for node (?P<node>\S+)\.$|on .*))"),
    (
        "from_submit",
        r"From submit: (?:Submitting job\(s\)\.*)?\s*(?!\.*$|\d+ job\(s\) submitted|WARNING|Logging)"
        r"(?!Submitting job)(?P<text>.+)",
    ),
    ("submit_retry", r"(?:Job|Node) submit try \d"),
    ("submit_failed", r"(?:Job|Node) submit failed after"),
    ("shortcut", r"Shortcutting node (?P<node>\S+) retries"),
    ("abort", r"Aborting DAG because we got the ABORT exit value"),
    ("final", r"Starting final node"),
    ("service", r"Starting service node (?P<node>\S+)\.\.\."),
    ("signal", r"(?:Received|Got) (?P<text>SIG[A-Z0-9]+)"),
    ("failure_list", r"ERROR: the following (?:job|Node)\(s\) failed"),
    ("list_name", r"(?:Job|Node) Name: (?P<node>\S+)"),
    ("list_value", rf"(?:Job|Node) return val: {_CODE}"),
    ("list_error", r"Error: (?P<text>.*)"),
    ("list_submit", r"Job Submit File: (?P<text>.*)"),
    ("list_end", r"-+\s*<END>"),
    ("cycle", r"(?P<text>(?:\.\.\. )?ERROR: a cycle exists.*|Cycle in the graph.*)"),
    ("recovering", r"Running in RECOVERY mode"),
    ("recovered", r"\.\.\.done with RECOVERY mode"),
    ("duplicate", r"Aborting because it looks like another instance"),
    ("started", r"\*\* \S+?(?:\.(?P<cluster>\d{1,10})\.\d+)? \(CONDOR_DAGMAN\) STARTING UP"),
    ("exited", rf"\*\*\*\* .*EXITING WITH STATUS {_CODE}"),
    ("version", r"\*\* \$CondorVersion: (?P<text>\S+)"),
    ("nodes", rf"(?:Dag contains|Of) {_CODE} (?:total (?:jobs|nodes)|nodes total)"),
    ("dag_file", r"Parsing (?!Splice |\d+ dagfiles)(?P<text>.+?) ?\.\.\.$"),
    ("rescue", r"USING RESCUE DAG (?P<text>.*)"),
    ("save_file", r"Loading saved progress from (?P<text>.*) for DAG"),
    ("wrote_rescue", r"Writing Rescue DAG to"),
    ("halted_by_file", r"DAG is halted because halt file"),
    ("halted", r"Exiting because DAG is halted|Halting DAGMan prog|Restoring halted state"),
    ("unhalted", r"DAG going from halted to not halted"),
    ("dag_status", rf"DAG status: {_CODE}"),
    ("tolerance", rf"DAGMAN_NODE_JOB_FAILURE_TOLERANCE setting: {_CODE}"),
    ("crash", r'(?P<text>ERROR ".*" at line \d+ in file .*|Caught signal \d+)'),
    ("node_log", r"Default node log file is: <(?P<text>.*)>"),
    ("argument", r'argv\[\d+\] == "(?P<text>.*)"'),
    ("config_file", r"Using DAGMan config file: (?P<text>.+)"),
    ("max_idle", r"DAGMAN_MAX_JOBS_IDLE setting: (?P<text>\d+)"),
    ("vars_prepended", r"DAGMAN_DEFAULT_APPEND_VARS setting: False"),
    ("cleanup", r"(?:Running|Executing): .*condor_rm.*DAGManJobId(?:' ')?==(?:' ')?(?P<cluster>\d{1,10})\b"),
    (
        "error",
        r"(?P<text>(?:ERROR|\S+ \(line \d+\)|submit error|could not open|Failed to (?:parse|submit)"
        r"|[A-Za-z_./][^\s:]*:\d+ "
        r"|Processing error|Unrecognized argument|Exiting because|DAGMan exiting due"
        r"|Can't open file|Unable to open).*)",
    ),
    ("warning", r"(?P<text>Warning: .*)"),
)
_TAGS = r"(?:\((?:D_\w+|pid|fd|tid|cid)[^)]*\) )*"
_HOLD_BOILERPLATE = "(unknown)"
_SUBMIT_BOILERPLATE = re.compile(r"ERROR: (?:submit attempt failed$|Failed to run condor_submit)")
_JOIN_NODE = re.compile(r"(?:^|[+.])_condor_join_node\d+$")  # DAGMan adds these between groups of nodes
_HALTED = 6  # a DAG status

# How far an attempt has come, by the kinds of step that show it.
_STAGES = {
    kind: stage
    for stage, kinds in {
        "pre_script": "pre_started pre_succeeded pre_failed pre_signalled pre_skipped preskip",
        "submitting": "submitting submit_failed",
        "queued": "submit cluster_submit released evicted",
        "grid_queued": "globus_submit grid_submit",
        "running": "execute",
        "held": "held",
        "terminated": "terminated job_succeeded job_failed job_signalled",
        "post_script": "post_started post_succeeded post_failed post_signalled",
    }.items()
    for kind in kinds.split()
}
# The steps at which an attempt's job or script has failed. A hold is not one, since the job may be released.
_FAILURES = frozenset(
    """pre_failed pre_signalled submit_failed job_failed job_signalled aborted post_failed post_signalled""".split()
)


class Step(NamedTuple):
    line: int
    stamp: str | None
    kind: str
    node: str | None
    attempt: int  # 1 for the first
    cluster: int | None = None
    proc: int | None = None
    code: int | None = None
    text: str | None = None
    is_replayed: bool = False  # DAGMan read it again from the node log, while recovering from a crash

    @property
    def stage(self) -> str | None:
        return _STAGES.get(self.kind)

    @property
    def is_failure(self) -> bool:
        return self.kind in _FAILURES


@dataclass
class Execution:
    key: str  # made from its first line alone, so it is the same however much of the execution has been written
    started: str | None
    last_stamp: str | None = None
    cluster: int | None = None
    version: str | None = None
    exit_status: int | None = None
    signal: str | None = None
    nodes: int | None = None
    dag_files: list[str] = field(default_factory=list)
    rescue: str | None = None
    save_file: str | None = None
    wrote_rescue: bool = False
    halt: str | None = None  # "file" while removing the halt file would end it, else "lasting"; None if not halted
    crash: str | None = None
    tolerance: int = 0  # how many of a node's jobs may fail, unless the DAG says
    join_nodes: set[str] = field(default_factory=set)  # only those that dagman.out mentions
    node_log: str | None = None
    arguments: list[str] = field(default_factory=list)  # of DAGMan's command line
    config_file: str | None = None
    max_idle: str | None = None  # as configured
    vars_placing: str = "append"  # whether VARS are set before or after the submit file; older DAGMans append
    is_recovery: bool = False
    errors: list[str] = field(default_factory=list)  # those that belong to no node
    steps: list[Step] = field(default_factory=list)

    def has_option(self, option: str) -> bool:
        return option in map(str.lower, self.arguments)


@dataclass
class _ParseState:
    """What is remembered while an execution is parsed: many lines name no node, and depend on earlier ones."""

    execution: Execution
    attempts: dict[str, int] = field(default_factory=dict)
    submitting: str | None = None
    submit_errors: list[str] = field(default_factory=list)
    script: Step | None = None  # the start of the latest script
    event_stamp: str | None = None  # of the latest replayed event
    listed: str | None = None
    is_listing: bool = False
    is_replaying: bool = False
    is_final_next: bool = False
    warning: str | None = None
    has_duplicate: bool = False  # a second DAGMan is writing its own last lines into the same file


@cache
def _patterns() -> tuple[re.Pattern[str], list[re.Pattern[str]]]:
    """One alternation finds the kind of a line; that kind's own pattern then takes it apart."""
    kinds = "|".join("(" + re.sub(r"\(\?P<\w+>", "(?:", pattern) + ")" for _, pattern in _LINES)
    return re.compile(kinds), [re.compile(pattern) for _, pattern in _LINES]


def _prefix(text: str) -> re.Pattern[str]:
    """A pattern for the time stamp and tags that begin each line.

    The configuration can give the stamp any form, so whatever precedes DAGMan's start-up banner is accepted too.
    """
    shapes = [STAMP]
    banner = re.search(r"(?m)^(.{1,60}?) ?\*\* \S+ \(CONDOR_DAGMAN\) STARTING UP", text)
    if banner and re.search(r"\d", banner[1]) and not re.fullmatch(rf"{STAMP} ?{_TAGS}", banner[1] + " "):
        pieces = re.findall(r"\d+|[A-Za-z]+|\s+|.", banner[1])
        classes = ((str.isdigit, r"\d+"), (str.isalpha, "[A-Za-z]+"), (str.isspace, r"\s+"))
        shapes.insert(0, "".join(next((p for test, p in classes if test(x)), re.escape(x)) for x in pieces))
    return re.compile(rf"[ \t]*(?:({'|'.join(shapes)}) ?{_TAGS})?[ \t]*")


class _Line(NamedTuple):
    number: int
    stamp: str | None  # its own, else the last one above it
    kind: str  # of _LINES; "end" follows the last line
    parts: dict[str, str | None]


def _lines(text: str) -> Iterator[_Line]:
    (kinds, patterns), prefix, stamp, was_error = _patterns(), _prefix(text), None, False
    for number, found in enumerate(re.finditer(r"[^\n]+", text)):
        line = found[0][:4000].rstrip()
        head = prefix.match(line)
        assert head  # every part of the prefix is optional
        stamp = head[1] or stamp
        if kind := kinds.match(line, head.end()):
            index = (kind.lastindex or 0) - 1
            parts = patterns[index].match(line, head.end())
            assert parts
            was_error = _LINES[index][0] == "error"
            yield _Line(number, stamp, _LINES[index][0], parts.groupdict())
        elif was_error and line and not head[1] and line[0] in " \t":
            yield _Line(number, stamp, "error", {"text": line.strip()})  # the rest of the error above
        else:
            was_error = False
    yield _Line(-1, stamp, "end", {})


def _apply_to_execution(state: _ParseState, kind: str, text: str | None, code: int | None, cluster: int | None) -> bool:
    """Record a line that is about the execution as a whole. Returns False for any other, which is then a step."""
    execution = state.execution
    match kind:
        case "version" | "rescue" | "save_file" | "node_log" | "signal" | "crash" | "config_file" | "max_idle":
            setattr(execution, kind, text)
        case "wrote_rescue":
            execution.wrote_rescue = True
        case "tolerance":
            execution.tolerance = code or 0
        case "halted_by_file" | "halted" | "unhalted":
            execution.halt = {"halted_by_file": "file", "halted": "lasting"}.get(kind)
        case "dag_status":
            # A DAGMan that watches the halt file reports its usual status while halted.
            if code == _HALTED or execution.halt != "file":
                execution.halt = "lasting" if code == _HALTED else None
        case "from_submit" | "submit_failure":
            if text and state.submitting and (kind == "from_submit" or not state.submit_errors):
                state.submit_errors.append(text)
                del state.submit_errors[20:]
        case "nodes":
            execution.nodes = execution.nodes or code
        case "dag_file":
            execution.dag_files.append(text or "")
        case "cleanup":
            execution.cluster = execution.cluster or cluster
        case "argument":
            execution.arguments.append(text or "")
        case "vars_prepended":
            execution.vars_placing = "prepend"
        case "recovering" | "recovered":
            execution.is_recovery, state.is_replaying = True, kind == "recovering"
        case "exited":
            execution.exit_status = None if state.has_duplicate else code
            state.has_duplicate = False
        case "warning":
            state.warning = text
        case "error" | "list_error" if text and not state.is_listing:
            if "DAGMAN_USE_STRICT" in text and state.warning:
                execution.errors.append(state.warning)
            (state.submit_errors if state.submitting else execution.errors).append(text)
            del execution.errors[20:], state.submit_errors[20:]
        case "submit_retry":
            state.submit_errors = []
        case "list_end":
            state.is_listing = False
        case _:
            return kind in ("error", "end") or (kind.startswith("list_") and not state.is_listing)
    return True


def _add_step(state: _ParseState, step: Step) -> None:
    """Add a step, giving it its node and attempt."""
    steps, kind, node, text = state.execution.steps, step.kind, step.node, step.text
    previous = steps[-1] if steps else None
    if node and _JOIN_NODE.search(node):
        state.execution.join_nodes.add(node)
        return
    if kind == "subdag_error":
        # DAGMan names the sub-DAG's file, and only then its node.
        state.submit_errors = state.submit_errors or [text or ""] if node else [text or ""]
        state.submitting = node
        return
    if kind == "script_error":
        if not state.script:
            return
        node = state.script.node
    elif kind in ("pre_started", "post_started"):
        state.script = step
    elif kind == "submitting":
        if state.submitting == node:
            return
        state.submitting, state.submit_errors = node, []
    elif kind == "event":
        kind = (text or "").lower().removeprefix("job_")
        if kind in ("image_size", "submit_failure", "post_script_terminated"):
            return
        state.submitting, text = None if state.submitting == node else state.submitting, None
    elif kind == "submit_failed":
        informative = [error for error in state.submit_errors if not _SUBMIT_BOILERPLATE.match(error)]
        node, text = state.submitting, "\n".join(dict.fromkeys(informative or state.submit_errors)) or None
        state.submitting = None
    elif kind == "shortcut":
        if previous and previous.kind == "submit_failed":
            steps[-1] = previous._replace(node=node, attempt=state.attempts.get(node or "", 1))
        return
    elif kind == "hold_reason":
        if previous and previous.kind == "held" and text != _HOLD_BOILERPLATE:
            steps[-1] = previous._replace(text=text)
        return
    elif kind == "retry":
        state.attempts[node or ""] = (step.code or 0) + 1
    elif kind == "final":
        state.is_final_next = True
        return
    elif kind == "failure_list":
        state.is_listing, state.submitting = True, None
    elif kind == "cycle":
        state.execution.errors.append(text or "")
    elif kind.startswith("list_"):
        node = state.listed = node or state.listed
    step = step._replace(
        kind=kind, node=node, text=text, attempt=state.attempts.get(node or "", 1), is_replayed=state.is_replaying
    )
    if state.is_final_next and kind in ("pre_started", "submitting"):
        state.is_final_next = False
        steps.append(step._replace(kind="final"))
    steps.append(step)


def parse(text: str) -> list[Execution]:
    states: list[_ParseState] = []
    for number, stamp, kind, parts in _lines(text):
        cluster, proc, code = (int(n) if (n := parts.get(name)) else None for name in ("cluster", "proc", "code"))
        if kind == "started" or (not states and kind != "end"):
            key = xxhash.xxh3_64_hexdigest(f"{stamp} {cluster}".encode())
            states.append(_ParseState(Execution(key, stamp, cluster=cluster if kind == "started" else None)))
        if kind == "duplicate":
            # A second DAGMan found the lock and left, while the first went on writing to this file.
            if len(states) > 1:
                states.pop()
                states[-1].has_duplicate = True
        elif (
            states and kind != "started" and not _apply_to_execution(states[-1], kind, parts.get("text"), code, cluster)
        ):
            node = parts.get("node") or parts.get("other")
            at = parts.get("stamp") or stamp
            if states[-1].is_replaying:
                # A replayed result happened when its event did, and not when DAGMan read that again.
                at = states[-1].event_stamp = parts.get("stamp") if kind == "event" else states[-1].event_stamp
            step = Step(number, at, kind, node, 1, cluster, proc, code, parts.get("text"))
            _add_step(states[-1], step)
        if states and (kind != "end" or states[-1].execution.exit_status is None):
            states[-1].execution.last_stamp = stamp
        if kind == "signal" and parts["text"] == "SIGUSR1":
            states[-1].execution.steps.append(Step(number, stamp, "removal", None, 1))

    seen: dict[str, int] = {}
    for execution in (state.execution for state in states):
        seen[execution.key] = seen.get(execution.key, 0) + 1
        if seen[execution.key] > 1:
            execution.key += f"+{seen[execution.key]}"
    return [state.execution for state in states]
