"""A plain parser of ads and text events, one line at a time, which the scanner must agree with.

It shares only the rules with the product: what a secret is, how a damaged event is mended, and where a field is written.
"""

import math
import re
from itertools import pairwise

import pyarrow as pa

from condorlake.parsers import secrets
from condorlake.parsers.ads.records import _tidy
from condorlake.parsers.events import fields
from condorlake.parsers.events.records import _repair

NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?", re.ASCII)
_HEADER = re.compile(rf"(\d{{3}}) \((-?\d{{1,10}})\.(-?\d{{1,10}})\.(-?\d{{1,10}})\) +({fields.STAMP})", re.ASCII)
_BLANKS = " \t\n\r\f\v"


def _lines(data):
    """Each line's offset and text."""
    for found in re.finditer(rb"[^\n]*\n", data):
        text = found[0].decode("utf-8", "backslashreplace")
        yield found.start(), text.replace("\r\n", "\n").replace("\ufeff", "").replace("\0", "")


def _masked(texts, masks):
    return secrets.mask_ads(pa.array(texts, pa.string()), masks).to_pylist()


def name_of(line):
    name = "***" if line.startswith("***") else line.partition(" = ")[0]
    return re.sub("[A-Z]", lambda letter: letter[0].lower(), name)


def _is_attribute(line):
    return bool(re.fullmatch(r"[a-z_][\w.]*", name_of(line), re.ASCII))


def _is_banner(line):
    return bool(re.match(r"\*\*\*(?: [^\n]*=|[ \t\n\r\f]*\Z)", line))


def _second_ad_begins(lines, first):
    """Where an ad with another GlobalJobId begins in these lines, after the one that begins at `first`."""
    names = [name_of(line) for line in lines]
    with_id = [at for at, name in enumerate(names) if name == "globaljobid"]
    for own, other in pairwise(with_id):
        if lines[own] != lines[other]:
            restarts = [at for at in range(own + 1, other + 1) if names[at] < names[at - 1]]
            repeats = [at for at in range(own + 1, other + 1) if names[at] in names[first : own + 1]]
            yield (first := (restarts if len(restarts) == 1 else repeats)[0])


def ads(data, masks, has_banners):
    """Each ad's offset and stored text; and the offsets of the places that cannot be read."""
    offsets, lines = zip(*_lines(data), strict=True)
    lines = [line if _is_attribute(line) or name_of(line) in ("***", "\n") else _tidy(line) for line in lines]
    lines = _masked(lines, masks._replace(drop=())), lines
    dropped = re.compile(secrets.attribute_pattern(masks), re.ASCII)
    lines = [plain if dropped.fullmatch(name_of(plain)) else masked for masked, plain in zip(*lines, strict=True)]

    is_junk = [not (_is_attribute(line) or _is_banner(line) or line == "\n") for line in lines]
    problems = [offsets[at] for at, own in enumerate(is_junk) if own and not (at and is_junk[at - 1])]
    ends = [at + 1 for at, line in enumerate(lines) if _is_banner(line) or (line == "\n" and not has_banners)]
    found = []
    for start, end in pairwise(sorted({0, *ends, len(lines)})):
        cuts = [start + at for at in _second_ad_begins(lines[start:end], 0)]
        for first, after in pairwise([start, *cuts, end]):
            values = [
                line for line in lines[first:after] if _is_attribute(line) and not dropped.fullmatch(name_of(line))
            ]
            closing = lines[after - 1] if _is_banner(lines[after - 1]) else ""
            if has_banners and after in cuts:
                closing = "*** TORN\n"
                problems.append(offsets[first])
            found += [(offsets[first], "".join(values) + closing)] * bool(values)
    return found, sorted(problems)


def attributes(text):
    """Each attribute of a stored ad as it is written. Of two with one name, the later counts."""
    lines = text.split("\n")[:-1]
    return {
        name_of(line): (line[3:] if line.startswith("***") else line.partition(" = ")[2]).strip(_BLANKS)
        for line in lines
    }


def events(data, masks):
    """Each event's offset and stored text; and the offsets of the places that cannot be read."""
    stretches, found, problems = [[]], [], []
    for offset, line in _lines(data):
        stretches[-1].append((offset, line.encode()))
        stretches += [[]] * (line == "...\n")
    for stretch in filter(None, stretches):
        places = [offset + at for offset, line in stretch for at in range(len(line))]
        for at, event, problem in _repair(b"".join(line for _, line in stretch), masks):
            problems.append(places[at]) if problem else found.append((places[at], event.decode()))
    return list(
        zip((offset for offset, _ in found), _masked([text for _, text in found], masks), strict=True)
    ), problems


def _typed(name, written):
    if fields.TYPES[name] == pa.string():
        return written
    value = float(written) if NUMBER.fullmatch(written) else math.inf
    return math.ceil(value) if abs(value) < 2.0 ** (fields.TYPES[name].bit_width - 1) - 0.5 else None


def event_fields(text):
    """The header of a stored text event, and the fields that are one pattern's group. Its message and CPU times are not."""
    header = _HEADER.match(text)
    number, *ids = map(int, header.groups()[:4])
    found = {
        "event_number": number,
        "stamp": header[5],
        **dict(zip(("cluster_id", "proc_id", "subproc_id"), ids, strict=True)),
    }
    lines = [line.strip(_BLANKS) for line in text[header.end() :].split("\n")]
    for rule in fields.LINES:
        fitting = (line for line in lines if line.startswith(rule.starts) and line.endswith(rule.ends))
        hit = next(filter(None, (re.search(rule.pattern, line, re.ASCII) for line in fitting)), None)
        if hit and number in rule.numbers:
            groups = hit.groupdict().items()
            found |= {name: _typed(name, own) for name, own in groups if name != "message" and "_cpu_" not in name}
    return found
