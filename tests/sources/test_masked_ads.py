"""A masked ad is still one that HTCondor can parse, and masking it again changes nothing."""

import json
import os
from xml.etree import ElementTree

import classad2
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from condorlake.parsers import secrets
from condorlake.parsers.ads import records as ads
from condorlake.parsers.events import records as events
from condorlake.parsers.masks import Masks
from tests.helpers import event
from tests.sources.test_secrets import ORDINARY, PIECES, SECRETS, plain

MASKS = Masks(mask=("*pin",), keep=("label",))


def stored(text):
    return ads.split(f"{text}\n".encode(), MASKS).texts[0].as_py()


def attributes(text):
    """HTCondor's parser gives up at a line that it cannot read, without an error."""
    return sorted(classad2.parseOne(text, classad2.ParserType.Old).keys())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("DbPassword = 1234", 'DbPassword = "***"'),
        ("DbPassword = hunter2", 'DbPassword = "***"'),
        ('DbPassword = strcat("hun", "ter2")', 'DbPassword = "***"'),
        ('Passwords = { "hunter2","swordfish" }', 'Passwords = "***"'),
        ('Db = [ user = "ann"; password = 1234; port = 5 ]', 'Db = [ user = "ann"; password = "***"; port = 5 ]'),
        ('Args = strcat("--token=hunter2 ", Input)', 'Args = strcat("--token=*** ", Input)'),
        (r'Args = "{\"password\": 1234}"', r'Args = "{\"password\": ***}"'),
        ("CardPin = 12", 'CardPin = "***"'),
        ("CardPin = Base + 12", 'CardPin = "***"'),
        ("Rank = IsLocal ? Secret : Fallback1", None),
        ("ProductionPass = 2024", None),
    ],
)
def test_a_value_that_is_no_string_is_masked_as_one(line, expected):
    assert stored(f"{line}\nZ = 1\n") == f"{expected or line}\nZ = 1\n"
    [in_event] = events.split(event(28, 1, 1, "Job ad information event triggered.", line).encode(), MASKS).texts
    assert f"\n{expected or line}\n...\n" in in_event.as_py()
    assert secrets.mask_file(f"+{line}\nqueue", MASKS) == f"+{expected or line}\nqueue"


def test_numbers_in_xml_and_json_events_become_strings():
    xml = (
        '<c>\n<a n="DbPassword"><i>1234</i></a>\n<a n="Pin"><l><i>1</i></l></a>\n<a n="Z"><s>\nenv = A=1</s></a></c>\n'
    )
    in_json = json.dumps({"DbPassword": 1234, "Pin": [1, {"a": "]"}], "CardPin": True, "Z": 1}, indent=1)
    xml, in_json = events.mask(pa.array([xml, in_json]), MASKS).to_pylist()
    assert [(own[0].tag, own[0].text) for own in ElementTree.fromstring(xml)] == [
        ("s", "***"),
        ("s", "***"),
        ("s", "\nenv = ***"),
    ]
    assert json.loads(in_json) == {"DbPassword": "***", "Pin": "***", "CardPin": "***", "Z": 1}


def test_masking_again_mends_what_an_earlier_release_left_without_quotes():
    [again] = ads.mask_again(pa.array(["DbPassword = ***\nZ = 1\n*** Offset = 0\n"]), Masks()).to_pylist()
    assert again == 'DbPassword = "***"\nZ = 1\n*** Offset = 0\n'


NAMES = st.sampled_from("DbPassword Token ApiKey Secret Pass Key Authorization Cookie Pin Label Args Bearer".split())
TEXTS = st.lists(st.sampled_from([*map(plain, SECRETS), *ORDINARY]) | st.sampled_from(PIECES), max_size=4).map("".join)
STRINGS = TEXTS.map(lambda text: classad2.quote(text.replace("\n", " ")))
EXPRESSIONS = st.recursive(
    STRINGS | NAMES | st.sampled_from(["1234", "-7", "1.5e10", "true", "undefined", "hunter2", "My.x1y2z3"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["{0} + {1}", "{0} ? {1} : {2}", "{0} ?: {1}", "({0}) =?= {1}", "strcat({0},{1})", "f({0})", "{0} is {1}",
             "{{ {0},{1} }}", "[ {3} = {0}; b = {1} ]", "{3}[{0}]", "{0} < -{1}"]
        ),
        inner, inner, inner, NAMES,
    ),
    max_leaves=5,
)  # fmt: skip


@settings(max_examples=int(os.environ.get("CONDORLAKE_FUZZ_EXAMPLES", "200")), deadline=None, derandomize=True)
@given(st.dictionaries(NAMES, EXPRESSIONS, min_size=1, max_size=4))
@pytest.mark.slow
def test_any_ad_that_parsed_still_parses(values):
    written = classad2.ClassAd({name: classad2.ExprTree(value) for name, value in values.items()}).printOld()
    lines = [line for line in written.splitlines(keepends=True) if len(attributes(f"{line}Z = 1\n")) == 2]
    text = "".join([*lines, "Z = 1\n"])
    once = stored(text)
    assert attributes(once) == attributes(text)
    assert stored(once) == once == ads.mask_again(pa.array([once]), MASKS)[0].as_py()
