"""Real records, damaged at random. No parser may raise, and the damage must stay local."""

import os
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from condorlake.parsers import formats, recognise
from condorlake.parsers.ads import facts as ad_facts
from condorlake.parsers.ads.columns import Ads
from condorlake.parsers.dags import evidence, submit_file
from condorlake.parsers.dags import facts as dag_facts
from condorlake.parsers.dags.files import File
from condorlake.parsers.events import facts as event_facts
from condorlake.parsers.masks import Masks
from condorlake.parsers.text import decode
from tests.helpers import SAMPLE, finished, slot

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("CONDORLAKE_FUZZ_EXAMPLES", "120"))
LABELS = ("site", "machine_site", "desired_sites", "job_type", "workflow")
CHOICES = ad_facts.Choices(dict.fromkeys(LABELS, ("GridResource", "RemoteHost", "Cmd", "Machine")))
PIECES = [b"\n", b"\r", b"\0", b"\xff", b"\xc3", b"...\n", b"***", b" = ", b'"', b"\\", b"<c>", b"</c>", b"{", b"}", b"(", b"-",
          b"9" * 30, b"$(", b" ", b":", b"\\ud800", "\u0663".encode(), b"1e999", b"005 (001.000.000) 99/99 99:99:99 "]  # fmt: skip
EDITS = st.lists(
    st.tuples(st.integers(0, 10**6), st.integers(0, 40), st.sampled_from(PIECES) | st.binary(max_size=4)),
    min_size=1,
    max_size=12,
)


def seed(name, size=7000):
    return (SAMPLE / name).read_bytes()[-size:]


def damaged(data, edits):
    for at, length, piece in edits:
        at = at * 7919 % (len(data) + 1)
        data = data[:at] + piece + data[at + length * (length < 20) :]
    return data


XML_AD = b'<c>\n<a n="ClusterId"><i>1</i></a><a n="ProcId"><i>0</i></a><a n="L"><l><r>1.5</r><c></c></l></a>\n</c>\n'
SEEDS = [
    ("history", seed("history/ap2/history")),
    ("history", seed("history/ap2/epoch_history")),
    ("long", (slot("slot1@n", MachineResources="Cpus GPUs", Cpus=1, GPUs=1) + finished(1)).encode() * 2 + b"\n"),
    ("json", seed("queue/ap2.json")),
    ("xml", XML_AD * 3),
    (
        "bracketed",
        b'{\n[ ClusterId = 1; ProcId = 0; Cmd = "a\\"b\\101"; T = [ x = { 1 } ] ]\n,\n[\n  ClusterId = 2;\n  ProcId = 0\n]\n}\n',
    ),
    *(("events", seed(f"userlogs/{name}.log", 2500)) for name in ("gpu_train", "held", "mixed", "xml", "json")),
]


@pytest.mark.parametrize(("form", "data"), SEEDS, ids=range(len(SEEDS)))
@settings(max_examples=EXAMPLES)
@given(EDITS)
def test_logs_and_ads(form, data, edits):
    data = damaged(data, edits)
    with suppress(formats.Refused):
        formats.name_of(recognise.Head(data, "file"))
    whole = data[: formats.FORMATS[form].complete(data)]
    if not whole:
        return
    cut = formats.FORMATS[form].split(whole, Masks())
    assert list(cut.positions) == sorted(set(cut.positions))
    assert all(0 <= at < len(whole) for at in (*cut.positions, *(at for at, _ in cut.problems)))
    cut.texts.validate(full=True)
    if len(cut.texts) and form == "events":
        event_facts.extract(cut.texts, {1: ["GLIDEIN_Site"]})[0].validate(full=True)
    elif len(cut.texts):
        for table in ad_facts.extract(
            Ads(cut.texts, cut.lines), np.zeros(len(cut.texts), bool), CHOICES
        ).tables.values():
            table.validate(full=True)


@pytest.mark.parametrize(
    "name", ["success_inline/diamond.dag", "submit_failed/render.dag", "pre_script/skim.dag", "splice/survey.dag"]
)
@settings(max_examples=EXAMPLES)
@given(EDITS, EDITS)
def test_dags(name, dag_edits, out_edits):
    out = decode(damaged(seed(f"dags/{name}.dagman.out", 99_000), out_edits))
    dag = decode(damaged(seed(f"dags/{name}"), dag_edits))
    reading = dag_facts.Reading(1, ["/x"], [File("dagman_out", "", "", out), File("dag", "x", "", dag)])
    assert dag_facts.extract([reading])["executions"].num_rows >= 1


@settings(max_examples=EXAMPLES)
@given(EDITS)
def test_submit_files_and_evidence(edits):
    text = decode(
        damaged(
            b'a = $(b)\nerror = $(a).$INT(Process,%02d).$Fn(a)\nqueue 2 b,c from (\nx y\n)\n<invocation duration="1.5">',
            edits,
        )
    )
    statements = submit_file.parse(text, lambda _: text, lambda _: text, lambda *_: text.split())
    macros = submit_file.macros_of(statements, 1, {"a": "$(a)"}, {"process": "1"})
    assert len(submit_file.expand(macros.get("error", ""), macros) or "") <= 4096
    assert all(len(evidence.read(role, text).quote or "") <= 2000 for role in ("kickstart", "euryale", "stderr"))
