"""Parse DAG files into nodes and links. Includes and splices are flattened into one DAG."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from .. import limits

Read = Callable[[str], str | None]  # a file's text by its name in the DAG; None if it cannot be had
Group = tuple[str, ...]

_WORD = re.compile(r""""([^"]*)"|'([^']*)'(?!\S)|(\S+)""")
_VARIABLE = re.compile(r"""([+\w.]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|(\S+))""")
_INLINE = re.compile(r"(?:\{|@=(\S+))$")
_NODE_KINDS = ("job", "node", "final", "service", "provisioner", "subdag")
_MOST_READS = 200_000  # if each splice has two more splices, the number of reads doubles at every level


@dataclass(slots=True)
class Node:
    name: str
    kind: str  # job, subdag, final, service or provisioner
    submit: str  # a file relative to `directory`; a sub-DAG's DAG file
    directory: str
    description: str | None = None  # the submit description, when the DAG holds it
    is_noop: bool = False
    is_done: bool = False
    retries: int = 0
    tolerance: str | None = None  # how many of its jobs may fail: a number, or one with %
    variables: dict[str, str] = field(default_factory=dict)
    placings: dict[str, str] | None = None  # prepend or append, for each variable whose VARS line says which
    scripts: dict[str, str | None] = field(default_factory=dict)  # for "pre" and "post": the script's DEBUG file

    @property
    def subdag(self) -> str | None:
        """Pegasus runs a sub-DAG as a plain job, from DAGMan's own submit file."""
        if self.kind == "subdag" or self.submit.endswith(".condor.sub"):
            return posixpath.join(self.directory, self.submit.removesuffix(".condor.sub"))
        return None


@dataclass(frozen=True, slots=True)
class Link:
    """Every child waits for every parent."""

    parents: Group
    children: Group
    is_weak: bool = False


@dataclass
class Dag:
    nodes: dict[str, Node] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)


@dataclass
class _Scope:
    """One DAG file with its includes: the whole DAG, or a splice."""

    prefix: str
    directory: str
    own: list[Node] = field(default_factory=list)
    splices: dict[str, "_Splice"] = field(default_factory=dict)
    pins: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    deferred: list[tuple[str, list[str], str]] = field(default_factory=list)  # statements that refer to nodes


@dataclass(frozen=True)
class _Splice:
    roots: Group
    leaves: Group
    pins: dict[tuple[str, str], list[str]]


def _statements(text: str) -> Iterator[tuple[str, str | None]]:
    """Each statement, with the inline submit description that follows it."""
    # A line goes on after a backslash even if spaces follow that, or comments lie between.
    lines = iter(re.sub(r"\\[ \t]*\n", " ", re.sub(r"(?m)^[ \t]*#.*\n?", "", text)).split("\n"))
    for line in map(str.strip, lines):
        opener = _INLINE.search(line) if line[-1:] == "{" or "@=" in line else None
        if not opener:
            yield line, None
            continue
        closer, body, rest = f"@{opener[1]}" if opener[1] else "}", [], ""
        for inner in map(str.strip, lines):
            if inner.split()[:1] == [closer]:
                rest = inner[len(closer) :]
                break
            body.append(inner)
        yield f"{line[: opener.start()]} - {rest}", "\n".join(body)


def _option(words: list[str], keyword: str) -> str:
    lowered = [word.lower() for word in words[:-1]]
    return words[lowered.index(keyword) + 1] if keyword in lowered else ""


class _Parser:
    """Reads whatever it can, and skips the rest: it is for DAGMan to report what is wrong with a DAG."""

    def __init__(self, read: Read) -> None:
        self.read = read
        self.dag = Dag()
        self.descriptions: dict[str, str] = {}
        self.reads = 0

    def scope(self, name: str, prefix: str, directory: str, depth: int) -> _Scope:
        scope = _Scope(prefix, directory)
        self.file(name, scope, depth)
        for node in scope.own:
            node.description = node.description or self.descriptions.get(node.submit)
        for keyword, words, line in scope.deferred:
            self.apply_deferred(scope, keyword, words, line)
        return scope

    def file(self, name: str, scope: _Scope, depth: int) -> None:
        self.reads += 1
        if depth > limits.INCLUDE_DEPTH or self.reads > _MOST_READS:
            raise limits.LimitError(
                f"{name}: includes and splices go past the limit of {limits.INCLUDE_DEPTH} levels"
                f" or {_MOST_READS} files"
            )
        for line, description in _statements(self.read(name) or ""):
            words = list(map("".join, _WORD.findall(line))) if '"' in line or "'" in line else line.split()
            if len(words) < 2:
                continue
            keyword, words = words[0].lower().replace("-", "_"), words[1:]
            if keyword in _NODE_KINDS:
                self.node(scope, keyword, words[keyword == "subdag" :], description)
            elif keyword == "submit_description":
                self.descriptions[words[0]] = description or ""
            elif keyword == "include":
                self.file(posixpath.join(scope.directory, words[0]), scope, depth + 1)
            elif keyword == "splice" and len(words) > 1:
                self.splice(scope, words, depth)
            else:
                scope.deferred.append((keyword, words, line))

    def node(self, scope: _Scope, kind: str, words: list[str], description: str | None) -> None:
        if len(words) < 2:
            return
        if len(self.dag.nodes) >= limits.DAG_NODES:
            raise limits.LimitError(f"more nodes than the limit of {limits.DAG_NODES}")
        flags = [word.lower() for word in words[2:]]
        directory = posixpath.join(scope.directory, _option(words[2:], "dir"))
        name, kind = scope.prefix + words[0], "job" if kind == "node" else kind
        node = Node(name, kind, words[1], directory, description, "noop" in flags, "done" in flags)
        self.dag.nodes[name] = node
        scope.own.append(node)

    def splice(self, scope: _Scope, words: list[str], depth: int) -> None:
        directory = posixpath.join(scope.directory, _option(words[2:], "dir"))
        first_link = len(self.dag.links)
        inner = self.scope(posixpath.join(directory, words[1]), f"{scope.prefix}{words[0]}+", directory, depth + 1)
        links = self.dag.links[first_link:]
        children = {name for link in links for name in link.children}
        parents = {name for link in links for name in link.parents}
        names = [node.name for node in inner.own]
        roots = names + [name for splice in inner.splices.values() for name in splice.roots]
        leaves = names + [name for splice in inner.splices.values() for name in splice.leaves]
        scope.splices[words[0]] = _Splice(
            tuple(name for name in roots if name not in children),
            tuple(name for name in leaves if name not in parents),
            inner.pins,
        )

    def named(self, scope: _Scope, name: str) -> list[Node]:
        if name.lower() == "all_nodes":
            return [node for node in scope.own if node.kind in ("job", "subdag")]
        node = self.dag.nodes.get(scope.prefix + name)
        return [node] if node else []

    def link(self, scope: _Scope, words: list[str], is_weak: bool) -> None:
        def expand(names: list[str], side: str) -> Group:
            groups = (getattr(scope.splices.get(name), side, (scope.prefix + name,)) for name in names)
            return tuple(name for group in groups for name in group if name in self.dag.nodes)

        middle = next((at for at, word in enumerate(words) if word.lower() == "child"), len(words))
        self.dag.links.append(Link(expand(words[:middle], "leaves"), expand(words[middle + 1 :], "roots"), is_weak))

    def script(self, scope: _Scope, words: list[str]) -> None:
        debug_file = None
        while len(words) > 3 and words[0].lower() in ("defer", "debug"):
            debug_file = words[1] if words[0].lower() == "debug" else debug_file
            words = words[3:]
        for node in self.named(scope, words[1]) if len(words) > 1 else ():
            node.scripts[words[0].lower()] = debug_file

    def apply_deferred(self, scope: _Scope, keyword: str, words: list[str], line: str) -> None:
        match keyword, words:
            case "parent", _:
                self.link(scope, words, False)
            case "weak", _:
                self.link(scope, words[1:], True)
            case "script", _:
                self.script(scope, words)
            case "done", [name, *_]:
                for node in self.named(scope, name):
                    node.is_done = True
            case "retry", [name, count, *_] if re.fullmatch(r"[0-9]{1,9}", count):
                for node in self.named(scope, name):
                    node.retries = int(count)
            case "tolerance", [name, count, *_] if re.fullmatch(r"[0-9]{1,9}%?", count):
                for node in self.named(scope, name):
                    node.tolerance = count
            case "vars", [name, placing, *_]:
                values = {
                    key.lower(): re.sub(r"""\\(["'\\])""", r"\1", double or single) or bare
                    for key, double, single, bare in _VARIABLE.findall(line)
                }
                for node in self.named(scope, name):
                    node.variables |= values
                    if placing.lower() in ("prepend", "append"):
                        node.placings = (node.placings or {}) | dict.fromkeys(values, placing.lower())
            case "pin_in" | "pin_out", [name, number, *_]:
                scope.pins.setdefault((keyword, number), []).append(scope.prefix + name)
            case "connect", [source, target, *_] if {source, target} <= scope.splices.keys():
                for (side, number), parents in scope.splices[source].pins.items():
                    if side == "pin_out":
                        children = scope.splices[target].pins.get(("pin_in", number), [])
                        self.dag.links.append(Link(tuple(parents), tuple(children)))


def parse(files: list[str], rescue: str | None, read: Read, in_own_directories: bool = False) -> Dag:
    """The DAG that DAGMan ran from `files`, with the `rescue` file laid over it. Raises LimitError."""
    parser = _Parser(read)
    for number, name in enumerate(files):
        prefix = f"{number}." if len(files) > 1 else ""
        parser.scope(name, prefix, posixpath.dirname(name) if in_own_directories else "", 0)
    if rescue:
        # An old rescue file is a whole DAG with DONE on its JOB lines; a new one has DONE statements.
        pattern = r"(?im)^[ \t]*(?:DONE[ \t]+(\S+)|JOB[ \t]+(\S+)[ \t].*[ \t]DONE\b)"
        for new, old in re.findall(pattern, read(rescue) or ""):
            if node := parser.dag.nodes.get(new or old):
                node.is_done = True
    return parser.dag
