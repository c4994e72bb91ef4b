"""The scanner, compiled and not, against a plain parser and against HTCondor's own."""

import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from condorlake.parsers import formats, recognise
from condorlake.parsers.ads.columns import Ads
from condorlake.parsers.events import facts as event_facts
from condorlake.parsers.events import fields
from condorlake.parsers.masks import Masks
from condorlake.parsers.scanner import lines
from tests.helpers import SAMPLE, finished, queued, write
from tests.parsers import reference
from tests.parsers.test_fuzz import EXAMPLES, PIECES, damaged, seed

pytestmark = pytest.mark.slow

MASKS = Masks(drop=("Iwd",), mask=("BytesSent",))
MORE_PIECES = ["é".encode(), b"\xe9", b"\r\n", b"\n\n", b"\xef\xbb\xbf", b'\nArgs = "--password=hunter22"\n', b"\nToken = 1 + 2\n",
               b'\nA = 1 + strcat("password=hunter22") + 1\n', b"\nProcId = 7\n", b'\nGlobalJobId = "x#1.0#1"\n', b"\n*** A=1\n",
               b".5", b"Z", b"+01:00", b"-0800", b"T", b"/", b"\n001 (1.-1.0) 1/2 3:04:05.6Z\n"]  # fmt: skip
EDITS = st.lists(
    st.tuples(st.integers(0, 10**6), st.integers(0, 40), st.sampled_from(PIECES + MORE_PIECES) | st.binary(max_size=4)),
    max_size=12,
)


@pytest.fixture
def both_ways(monkeypatch):
    """Loop over both_ways(): the scanner runs as plain Python, and then compiled."""

    def ways():
        for limit in (math.inf, -1):
            monkeypatch.setattr(lines, "PLAIN_BYTES", limit)
            yield

    return ways


def cut(form, data):
    found = formats.FORMATS[form].split(data, MASKS)
    places = sorted(problem.at for problem in found.problems)
    return found, (list(zip(found.positions.tolist(), found.texts.to_pylist(), strict=True)), places)


@settings(max_examples=EXAMPLES * 3)
@given(
    st.lists(st.sampled_from([b"\n", b"\n", b"a", b"ab\n", b"\0", b"\xff", b"x" * 70]) | st.binary(max_size=3)).map(
        b"".join
    )
)
def test_lines_of_any_bytes(both_ways, data):
    for _ in both_ways():
        found = lines.scan(data)
        expected = [line + b"\n" for line in data.split(b"\n")[:-1]]
        assert found.distinct.cast("binary").take(found.ids).to_pylist() == expected
        assert found.offsets.tolist() == [sum(map(len, expected[:at])) for at in range(len(expected) + 1)]


def test_a_line_that_is_repeated_is_read_once(both_ways):
    data = (SAMPLE / "history/ap2/history").read_bytes()
    for _ in both_ways():
        assert len(set(data.splitlines())) <= len(lines.scan(data * 5).distinct) < 1.5 * len(set(data.splitlines()))


AD_SEEDS = {
    "history": ("history", seed("history/ap2/history", 9000)),
    "epochs": ("history", seed("history/ap2/epoch_history", 9000)),
    "short ads": ("history", "".join(finished(cluster, Iwd="/tmp/é") for cluster in range(6)).encode()),
    "CRLF": ("long", "".join(map(queued, range(6))).replace("\n", "\r\n").encode()),
    "queue": ("long", seed("queue/ap1.long")),
}


@pytest.mark.parametrize("name", AD_SEEDS)
@settings(max_examples=EXAMPLES // 2)
@given(EDITS)
def test_ads_are_those_of_a_plain_parser(both_ways, name, edits):
    form, data = AD_SEEDS[name]
    data = damaged(data, edits) + b"\n"
    expected = reference.ads(data, MASKS, form == "history")
    rows = [reference.attributes(text) for _, text in expected[0]]
    for _ in both_ways():
        records, found = cut(form, data)
        assert found == expected
        for ads in (Ads(records.texts, records.lines), Ads(records.texts)) if rows else ():
            assert ads.line_counts().tolist() == [text.count("\n") for _, text in expected[0]]
            assert ads.has_repeats().tolist() == [
                len(row) < text.count("\n") for row, (_, text) in zip(rows, expected[0], strict=True)
            ]
            for attribute in set().union(*rows):
                written = [row.get(attribute) for row in rows]
                assert ads.written(attribute).to_pylist() == written
                if all(own and reference.NUMBER.fullmatch(own) and math.isfinite(float(own)) for own in written):
                    assert ads.number(attribute).to_pylist() == list(map(float, written))


@pytest.mark.parametrize("log", ["gpu_train", "held", "mixed", "utc_subsecond", "hold_release", "xml"])
@settings(max_examples=EXAMPLES // 2)
@given(EDITS)
def test_events_are_those_of_a_plain_parser(both_ways, log, edits):
    data = damaged(seed(f"userlogs/{log}.log", 2500), edits) + b"\n"
    expected = reference.events(data, MASKS)
    compared = [name for name in fields.TYPES if name not in ("message", "site") and "_cpu_" not in name]
    for _ in both_ways():
        records, found = cut("events", data)
        assert found == expected
        rows = (
            event_facts.extract(records.texts, {}, records.lines).table.select(compared).to_pylist()
            if expected[0]
            else []
        )
        for row, (_, text) in zip(rows, expected[0], strict=True):
            assert text[0] in "<{" or row == dict.fromkeys(compared) | reference.event_fields(text)


def corpus(shared, *forms):
    paths = sorted(path for folder in ("corpus", "nights/a") for path in (shared / folder).rglob("*") if path.is_file())
    for path in paths:
        try:
            form = formats.name_of(recognise.Head((data := path.read_bytes())[: recognise.HEAD_BYTES], path.name))
        except formats.Refused:
            continue
        if form in forms:
            yield path, form, data


def test_the_corpus_has_the_values_that_classad2_reads(both_ways, shared):
    classad2, compared = pytest.importorskip("classad2"), 0
    for path, form, data in corpus(shared, "history", "long"):
        written = (line for line in data.decode().splitlines(True) if not line.startswith("-- "))
        texts = "".join("\n" if line.startswith("***") else line for line in written).split("\n\n")
        theirs = [classad2.parseOne(text.strip() + "\n", classad2.ParserType.Old) for text in texts if text.strip()]
        for _ in both_ways():
            records = formats.FORMATS[form].split(data + b"\n\n", Masks())
            ads = Ads(records.texts, records.lines)
            assert ads.count == len(theirs), path
            for name in ads.names.keys() - {"***"}:
                written, numbers, strings = (read(name).to_pylist() for read in (ads.written, ads.number, ads.text))
                for ad, own, number, string in zip(theirs, written, numbers, strings, strict=True):
                    if own is not None and "***" not in own and isinstance(value := ad[name], int | float | str):
                        assert (string if isinstance(value, str) else number) == value or own in (
                            "undefined",
                            "error",
                        ), (path, name)
                        compared += 1
    assert compared > 200_000


def test_the_corpus_has_the_events_that_the_bindings_read(both_ways, shared):
    htcondor2, form, compared = pytest.importorskip("htcondor2"), formats.FORMATS["events"], 0
    keys = {"event_number": "EventTypeNumber", "cluster_id": "Cluster", "proc_id": "Proc", "exit_code": "ReturnValue"}
    keys |= {"hold_code": "HoldReasonCode", "image_size_kb": "Size", "slot": "SlotName"}
    # The bindings give up on some old and damaged logs. The corpus says which.
    listed = json.loads((shared / "corpus" / "expected.json").read_text())["userlogs"]
    beyond_them = {shared / "corpus" / name for name, log in listed.items() if not log["agree"]}
    for path, _, data in corpus(shared, "events"):
        if path in beyond_them or not data[:1].isdigit():
            continue
        theirs = list(htcondor2.JobEventLog(str(path)).events(0))
        for _ in both_ways():
            records = form.split(data[: form.complete(data + b"\n")] + b"\n", Masks())
            ours = event_facts.extract(records.texts, {}, records.lines).table.to_pylist() if theirs else records.texts
            assert len(ours) == len(theirs), path
            for row, event in zip(ours, theirs, strict=True):
                clock = time.strftime("%H:%M:%S", time.localtime(event.timestamp))
                assert clock in row["stamp"] or row["stamp"].endswith("Z"), path
                # For a code that an event does not have, the bindings give 0 or -1.
                given = {name: event[key] for name, key in keys.items() if key in event}
                if row["event_number"] == 28:  # it quotes any attributes of the job, which are not its own
                    given = dict(list(given.items())[:3])
                assert all(row[name] == own or (row[name] is None and own in (0, -1)) for name, own in given.items()), (
                    path
                )
                compared += 1
    assert compared > 10_000


def test_a_cache_that_is_damaged_or_cannot_be_written_stops_nothing(tmp_path):
    program = "from condorlake.parsers.scanner import lines as l; l.PLAIN_BYTES = 0; print(l.scan(b'a\\nb\\na\\n').ids)"

    def scan(cache):
        env = os.environ | {"XDG_CACHE_HOME": str(cache)}
        return subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True).stdout

    assert scan(tmp_path) == "[0 1 0]\n"
    files = list(Path(tmp_path, "condorlake-scanner").rglob("*.nb[ic]"))
    for file in files:
        file.write_bytes(file.read_bytes()[:100])
    assert files and scan(tmp_path) == "[0 1 0]\n"
    assert scan(write(tmp_path, {"file": ""}) / "file") == "[0 1 0]\n"


def test_a_small_input_does_not_load_numba():
    program = f"import sys; from condorlake.parsers.scanner import lines; lines.scan(open({str(SAMPLE / 'queue/ap1.long')!r}, 'rb').read()); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
