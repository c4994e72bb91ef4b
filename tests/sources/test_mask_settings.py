"""`attributes.mask` and `attributes.keep` hold in every kind of text, and in `redact` and `gather`."""

import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from condorlake.errors import SourceError
from condorlake.parsers import secrets
from condorlake.parsers.masks import Masks
from condorlake.support import gather, live_job
from condorlake.support.bundle import Bundle
from tests.helpers import cli, dagman_out, event, finished, ingest, node_job, one, submit, write
from tests.sources.test_secrets import BEGIN, CLAIM, END, FORMS, KEY_LINE, RANDOM, TOKEN, masked, plain

MASKS = Masks(drop=("Gone",), mask=("*_PIN", "licence"), keep=("stop*", "JobBatchName", "exit_pin", "gone", "env"))
SETTINGS = 'timezone = "UTC"\n[attributes]\nmask = ["*PIN"]\nkeep = ["stop_*"]'


@pytest.mark.parametrize(
    "marked",
    [
        "card_pin=«12» lr=3",
        "run --Card-Pin «dog» -n 1",
        "run --card_pin --verbose",
        "['--licence', '«/a/b.txt»']",
        "{'LICENCE': '«two words»', 'licences': 3}",
        "licence: «two words»",
        'VARS A +Licence="«a b»" x="1"',
        "setenv CARD_PIN «true»",
        "the licence has expired",
        "run exit_pin=4 --stop_my_token x1y2z3 --stop-secret=abc --token «abc»",
        "stop_my_token=x1y2z3 password=«hunter2»",
        "run JobBatchName='token=abc secret=b'",
        # No setting spares these.
        f"run stop_my_token=«{TOKEN}» stop_key=«ghp_{RANDOM}» stop_url=https://ann:«hunter2»@example.org",
        f"run stop='{BEGIN}« {KEY_LINE} »{END}'".replace("« ", " «"),
        "run gone=«a» env='«A=1»' stop_x='-insert_env «A=1» x.dag'",
    ],
)
def test_names_in_text_and_in_the_strings_of_records(marked):
    assert secrets.mask_file(f"# {plain(marked)}".replace("# licence", "licence"), MASKS).lstrip("# ") == masked(marked)
    for write_as in FORMS.values():
        texts = pa.array([write_as(plain(marked)), write_as(masked(marked))])
        assert secrets.mask_ads(texts, MASKS).to_pylist() == [write_as(masked(marked))] * 2


def test_on_a_line_of_its_own_the_value_is_all_the_rest():
    text = f'My.Card_Pin=a b \\\n c\nJobBatchName = token=abc secret=b\nstop_id = "{CLAIM}"\nqueue'
    expected = (
        'My.Card_Pin="***"\n\nJobBatchName = token=abc secret=b\nstop_id = "<192.0.2.9:9618>#1700000000#42#***"\nqueue'
    )
    assert secrets.mask_file(text, MASKS) == expected


def files():
    words = "--pin 770011 --stop_my_token x1y2z3"
    return {
        "history": finished(1, Args=words, CardPin=770011),
        "log": submit(1, 0) + event(12, 1, 1, "Job was held.", f"\t{words}") + event(28, 1, 2, "Ad", "CardPin = 770011"),
        "x.dag": f'JOB A s\nVARS A args="{words}" pin="770011"',
        "s": f"error = err\narguments = {words}\n+CardPin = 770011\nqueue",
        "err": words,
        "x.dag.dagman.out": dagman_out(*node_job("A", 1, 1)),
    }  # fmt: skip


def in_lake(folder):
    return "".join(text for path in folder.glob("lake/*/*.parquet") for text in pq.read_table(path)["text"].to_pylist())


def test_a_harvest_applies_both(tmp_path):
    write(tmp_path, {"site.toml": SETTINGS})
    cli("ingest", write(tmp_path / "in", files()), "--config", "site.toml")
    assert "770011" not in in_lake(tmp_path / "data")
    assert in_lake(tmp_path / "data").count("--pin *** --stop_my_token x1y2z3") == 5
    assert "Rewrote 0 lake files" in cli("redact").stdout


@pytest.mark.slow
def test_gather_and_redact_apply_a_name_that_was_added_later(tmp_path, monkeypatch):
    def no_pool(*_, **__):
        raise SourceError("there is no pool")

    for module in (gather, live_job):
        monkeypatch.setattr(module, "ask", no_pool)
    monkeypatch.setenv("PATH", "")  # so none of HTCondor's tools is run
    ingest("data", write(tmp_path / "in", files()))
    assert in_lake(tmp_path / "data").count("770011") == 9
    write(tmp_path, {"condorlake.toml": SETTINGS})
    cli("gather", "1.0", "--output", "bundle.tar.gz")
    with tarfile.open(tmp_path / "bundle.tar.gz") as bundle:
        texts = {own.name: bundle.extractfile(own).read().decode() for own in bundle if "/job/" in own.name}
    assert 'CardPin = "***"' in texts["bundle/job/ad.txt"] and "770011" not in str(texts)
    cli("redact")
    assert "770011" not in in_lake(tmp_path / "data")
    assert one("data", "select evidence from dag_diagnoses") == "--pin *** --stop_my_token ***"


def test_gather_masks_a_variables_value_everywhere_unless_it_is_kept(tmp_path):
    bundle = Bundle(tmp_path, MASKS)
    bundle.learn_secrets({"CARD_PIN": "4711", "STOP_TOKEN": "finished", "OTHER": "20480000"}, whatever_the_name=True)
    bundle.add("ad", "", lambda: 'Args = "4711 finished"\nRequestDisk = 20480000\n', holds_ads=True)
    assert (tmp_path / "ad").read_text() == 'Args = "*** finished"\nRequestDisk = "***"\n'


def test_dagmans_environment_is_not_stored_and_no_command_is_offered_without_it(tmp_path):
    """The lines are as HTCondor 23.9 writes them for -insert_env 'A=hunter2;B=two swordfish'."""
    arguments = "-Dag x.dag -insert_env A=hunter2;B=two' 'swordfish -MaxJobs 2"
    words = ["dagman", "-Dag", "x.dag", "-insert_env", "A=hunter2;B=two swordfish", "-MaxJobs", "2"]
    lines = [f'argv[{at}] == "{word}"' for at, word in enumerate(words)]
    lines += [f"Recursive submit command: <condor_submit_dag -no_submit {arguments} in.dag>"]
    run = {
        "history": finished(100, Arguments=arguments),
        "x.dag": "JOB A s",
        "x.dag.condor.sub": f'arguments = "{arguments}"\nenvironment = "A=hunter2 B=two\' \'swordfish"\nqueue\n',
        "x.dag.dagman.out": dagman_out(*lines, *node_job("A", 1, 1)),
    }
    ingest("data", write(tmp_path / "in", run))
    assert [word for word in ("hunter2", "swordfish") if word in in_lake(tmp_path / "data")] == []
    assert one("data", "select next_command from dag_diagnoses") is None
    advice = one("data", "select advice from dag_diagnoses")
    assert "with the original values in place of ***" in advice and "-insert_env '***' -maxjobs 2 x.dag" in advice
