"""An operator's own rules, from [[rule]] in the settings."""

from pathlib import Path

import pytest

from tests.helpers import cli, dagman_out, node_job, one, queued, rows, write

RULES = """
[[rule]]
code = 26
subcode = 7
remedy = "raise_memory"
advice = "Our big machines are in the 'bigmem' group"
link = "https://example.org/memory"

[[rule]]
pattern = 'licen[cs]e server'
remedy = "retry"
advice = "The licence server is restarted on Mondays {place}."

[[rule]]
exit_code = 42
remedy = "fix_submit"
advice = "Name a project."
"""


def test_a_sites_rules_come_first_and_follow_the_settings():
    def held(cluster, subcode, reason):
        return queued(
            cluster, JobStatus=5, HoldReasonCode=26, HoldReasonSubCode=subcode, HoldReason=reason, RequestMemory=512
        )

    files = {
        "queue": held(1, 7, "Rule seven") + held(2, 8, "Rule eight") + held(3, 0, "License Server: wall time limit")
    }
    files |= {"x.dag": "JOB A s", "x.dag.dagman.out": dagman_out(*node_job("A", 5, 42))}
    folder, query = write(Path("in"), files), "select remedy from job_diagnoses order by cluster_id"
    cli("ingest", folder)
    cli("export")
    assert rows("data", query) == [("unknown",), ("unknown",), ("raise_time",)]

    Path("condorlake.toml").write_text(RULES)
    cli("ingest", folder)
    assert rows("data", query) == [("raise_memory",), ("unknown",), ("retry",)]
    first, _, third = (advice for (advice,) in rows("data", "select advice from job_diagnoses order by cluster_id"))
    assert first.startswith("Our big machines are in the 'bigmem' group. See <https://example.org/memory>.")
    assert first.endswith("RequestMemory 1024 && condor_release -name ap1 1.0")
    assert third == "The licence server is restarted on Mondays {place}. To go on, run: condor_release -name ap1 3.0"
    cli("export")
    assert one("data", "select remedy from read_parquet('data/export/dag_diagnoses*/*.parquet')") == "fix_submit"


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("pattern = 'a(?=b)'\nremedy = 'retry'\nadvice = 'x'", 'rule 4 ("a(?=b)"): its pattern is not a regular'),
        ("pattern = 'a|'\nremedy = 'retry'\nadvice = 'x'", "would fit every failure"),
        ("name = 'afs'\nremedy = 'retry'\nadvice = 'x'", 'rule 4 ("afs"): it would fit every failure'),
        ("code = 3\nremedy = 'pray'\nadvice = 'x'", "one of raise_memory"),
        ("code = 3\nremedy = 'retry'", "advice"),
        ("cod = 3\nremedy = 'retry'\nadvice = 'x'", "unknown setting `cod`"),
        ("code = 3\nremedy = 'retry'\nadvice = 'x'\nlink = 'javascript:x'", "`link`"),
    ],
)
def test_a_bad_rule_is_named(rule, words):
    Path("condorlake.toml").write_text(f"{RULES}\n[[rule]]\n{rule}\n")
    said = cli("ingest", ".", status=2).stderr
    assert "rule 4" in said and words in said


def test_every_fault_of_a_rule_has_its_advice(load):
    query = "select distinct fault from internal.fault_rules anti join internal.faults using (fault) order by 1"
    assert rows(load(), query) == [("if_over_disk",), ("if_over_either",), ("if_over_memory",)]
