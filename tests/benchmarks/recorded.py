"""A large pool's files, made of a real pool's text: the recording in ../shared/nights/a, repeated under new ids.

Each repeat has its own cluster numbers, times, owner, folder, hosts and measured sizes. One cluster in seven has an
accent in its folder. Three repeats in ten begin in one of a day's six bursts, and one host runs a third of its site's jobs.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tests.benchmarks.workload import FIRST_SECOND

RECORDING = Path(__file__).parents[3] / "shared" / "nights" / "a"
DAY = 86400
_RECORDED_AT = 1_798_213_100
_REPEATS_AT_ONCE = 25
_CLUSTERS_A_REPEAT, _FIRST_CLUSTER = 200, 10_000_000

# What changes from repeat to repeat. Each is written with a fixed width, so that NumPy can fill in all repeats at once.
_FIELD = re.compile(
    r"(?P<second>(?<![\d.])1798\d{6}(?!\d))"
    r"|(?P<stamp>2026-12-25[ T]\d\d:\d\d:\d\d)"
    r"|(?:(?<=\bClusterId = )|(?<=DAGManJobId = )|(?<=@localhost#)|(?<=JobBatchId = \")|(?<=\.dag\+)|(?<=^\d{3} \())(?P<cluster>\d+)"
    r"|(?P<slot>slot\d(?:_\d+)?)@localhost"
    r"|(?P<owner>pooluser)"
    r"|(?P<folder>/srv/night-a/work)"
    r"|(?:(?<=Size_RAW = )|(?<=Usage_RAW = )|(?<=BytesRecvd = )|(?<=/dir_)|(?<=job updated: ))(?P<size>\d+)",
    re.MULTILINE,
)
_JOB = re.compile(r'\A\d{3} \((\d+)\.(\d+)|^GlobalJobId = "[^#]*#(\d+)\.(\d+)', re.MULTILINE)
_ENDED = re.compile(r"\A\d{3} \S+ (2026-\S+ [\d:]{8})|^EnteredCurrentStatus = (\d+)", re.MULTILINE)
_WIDTHS = {"second": 10, "stamp": 19, "cluster": 8, "host": 4, "owner": 3, "folder": 8, "size": 5}


class _Template(NamedTuple):
    text: np.ndarray  # the bytes of all records
    edges: np.ndarray  # where each record starts, and the last one ends
    seconds: np.ndarray  # when each record was written
    fields: dict  # for each kind of field, rows of (offset, recorded value)


def _second(written):
    return int(written if written.isdigit() else datetime.fromisoformat(written).replace(tzinfo=UTC).timestamp())


def _template(records):
    text, edges, fields = bytearray(), [0], {kind: [] for kind in _WIDTHS}

    def blank(kind, value=0):
        fields[kind].append((len(text), value))
        text.extend(b"0" * _WIDTHS[kind])

    for record in records:
        cluster, proc = (int(part) for part in _JOB.search(record).groups() if part)
        done = 0
        for found in _FIELD.finditer(record):
            text += record[done : found.start()].encode()
            kind, written, done = found.lastgroup, found[found.lastgroup], found.end()
            if kind == "slot":
                text += f"{written}@node".encode()
                blank("host", (cluster * 100 + proc) * 3 + int(written[4]) - 1)
                text += b".example.org"
            elif kind in ("owner", "folder"):
                text += b"/home/user" if kind == "folder" else b"user"
                blank("owner")
                if kind == "folder":
                    text += ("/données" if cluster % 7 == 0 else "/run").encode()
                    blank("folder")
            elif kind == "stamp":
                blank(kind, _second(written))
                text[-9] = ord(written[10])
            else:
                blank(kind, int(written))
        text += record[done:].encode()
        edges.append(len(text))
    seconds = [_second("".join(_ENDED.search(record).groups(""))) for record in records]
    places = {kind: np.array(rows, np.int64).reshape(-1, 2) for kind, rows in fields.items()}
    return _Template(np.frombuffer(bytes(text), np.uint8), np.array(edges), np.array(seconds), places)


def _read(pattern):
    return [path.read_text() for path in sorted(RECORDING.glob(pattern))]


@cache
def _history():
    return _template(re.findall(r"(?s).*?\n\*\*\* [^\n]*\n", "".join(_read("history/*/history*"))))


@cache
def _events():
    """Those of the user logs and the DAGs' node logs that are text, with today's form of date."""
    logs = [log for log in _read("userlogs/*.log") + _read("dags/*/*.nodes.log") if re.match(r"000 \S+ 2026-", log)]
    events = re.findall(r"(?s).*?\n\.\.\.\n", "".join(logs))
    return _template([event for event in events if re.match(r"\d{3} \(\d+\.\d+\.\d+\) 2026-", event)])


@cache
def _queue():
    ads = "".join(_read("queue/earlier/*.long")).split("\n\n")
    return _template([re.sub(r"(?m)^ServerTime = .*\n", "", f"{ad.strip()}\n") + "@\n\n" for ad in ads if ad.strip()])


def _digits(values, width):
    return (values[..., None] // 10 ** np.arange(width - 1, -1, -1) % 10 + ord("0")).astype(np.uint8)


def _stamps(seconds):
    distinct, index = np.unique(seconds, return_inverse=True)
    return distinct.astype("datetime64[s]").astype("S19").view(np.uint8).reshape(-1, 19)[index]


def _mixed(values):
    """Random-looking numbers that depend only on `values`, so that a job's ad and its events agree."""
    return (values.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)).astype(np.int64)


def _filled(template, repeats, starts):
    """The text of these repeats, with the records in the order in which they were written."""
    text, number, shift = np.tile(template.text, (len(repeats), 1)), repeats[:, None], starts[:, None] - _RECORDED_AT
    for kind, places in template.fields.items():
        offsets, recorded = places[:, 0], places[:, 1]
        chance = _mixed(number * 1_000_003 + (offsets if kind == "size" else recorded))
        values = {
            "second": recorded + shift,
            "stamp": recorded + shift,
            "cluster": _FIRST_CLUSTER + number * _CLUSTERS_A_REPEAT + recorded,
            "host": np.where((recorded % 3 == 1) & (chance % 3 == 0), 1, chance // 3 % 1300 * 3 + recorded % 3),
            "owner": chance % 300 * (chance // 300 % 300) // 300,
            "folder": number + 0 * recorded,
            "size": 10_000 + chance % 90_000,
        }[kind]
        columns = np.delete(np.arange(19), 10) if kind == "stamp" else np.arange(_WIDTHS[kind])
        written = _stamps(values)[..., columns] if kind == "stamp" else _digits(values, _WIDTHS[kind])
        text[:, offsets[:, None] + columns] = written
    edges = np.append((np.arange(len(repeats))[:, None] * text.shape[1] + template.edges[:-1]).ravel(), text.size)
    records = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, [None, pa.py_buffer(edges), pa.py_buffer(text)])
    return records.take(np.argsort((template.seconds + shift).ravel(), kind="stable")).buffers()[2][: text.size]


class Day:
    """A day on which about `jobs` jobs leave the queue. Each method writes a file, and returns its number of records."""

    def __init__(self, jobs, number=0):
        count, rng = max(round(jobs / (len(_history().edges) - 1)), 1), np.random.default_rng(number)
        in_burst = rng.integers(0, 6, count) * DAY // 6 + rng.integers(0, 300, count)
        starts = np.where(rng.random(count) < 0.3, in_burst, rng.integers(0, DAY - 200, count))
        self._starts = FIRST_SECOND + number * DAY + np.sort(starts)
        self._repeats = number * 5000 + np.arange(count)
        self._end = FIRST_SECOND + (number + 1) * DAY
        assert count <= 4500, "a day has cluster numbers for 1.2 million jobs"

    @staticmethod
    def with_events(count):
        return Day(count / (len(_events().edges) - 1) * (len(_history().edges) - 1))

    @staticmethod
    def _write(path, template, repeats, starts, change=lambda text: text):
        path.parent.mkdir(parents=True, exist_ok=True)
        blocks = [slice(first, first + _REPEATS_AT_ONCE) for first in range(0, len(repeats), _REPEATS_AT_ONCE)]
        with path.open("wb") as file, ThreadPoolExecutor(2) as threads:
            for at in range(0, len(blocks), 4):
                texts = threads.map(lambda own: _filled(template, repeats[own], starts[own]), blocks[at : at + 4])
                file.writelines(map(change, texts))
        return len(repeats) * (len(template.edges) - 1)

    def write_history(self, path):
        return self._write(path, _history(), self._repeats, self._starts)

    def write_log(self, path, one_in=1):
        return self._write(path, _events(), self._repeats[::one_in], self._starts[::one_in])

    def write_queue(self, path):
        """A snapshot at the day's end, with a twentieth as many repeats. They are not in any day's history."""
        repeats = self._repeats[0] + 4500 + np.arange(-(-len(self._repeats) // 20))
        now = f"\nServerTime = {self._end}\n\n".encode()
        starts = np.full(len(repeats), self._end - 200)
        return self._write(path, _queue(), repeats, starts, lambda text: text.to_pybytes().replace(b"\n@\n\n", now))
