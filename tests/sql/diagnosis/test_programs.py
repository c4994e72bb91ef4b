"""Remedies from what a program wrote, how it ended, and what refused its submission."""

import pytest

from tests.databases import database
from tests.helpers import dagman_out, dicts, node_job, write

# The exit code, the end of stderr, the remedy, and words of the advice.
ENDINGS = [
    (1, "./fit: /lib64/libm.so.6: version `GLIBC_2.29' not found (required by ./fit)\nERROR: step failed", "fix_requirements", "libraries"),
    (127, "Fatal glibc error: CPU does not support x86-64-v2", "fix_requirements", "CPU"),
    (132, "", "fix_requirements", "SIGILL"),
    (1, "RuntimeError: CUDA error: no kernel image is available for execution on the device", "fix_requirements", "GPU"),
    (1, "exec /bin/sh: exec format error", "fix_image", "another kind of CPU"),
    (126, "run.sh: line 3: ./fit: cannot execute binary file: Exec format error", "fix_program", ""),
    (1, "OSError: [Errno 122] Disk quota exceeded: '/home/ann/out'", "free_space", ""),
    (1, "urllib.error.HTTPError: HTTP Error 403: Forbidden", "renew_credentials", ""),
    (1, "curl: (28) Connection timed out after 300 milliseconds", "retry", ""),
    (1, "Warning: connection timed out, trying again\nKeyError: 'mass'", "fix_program", ""),
    (1, "ValueError: row 403 has no mass", "fix_program", ""),
    (1, "SyntaxError: invalid token", "fix_program", ""),
    (1, "AttributeError: 'Net' object has no attribute 'proxy'", "fix_program", ""),
    (1, "ValueError: the image has no architecture column", "fix_program", ""),
    (1, "numpy.core._exceptions._ArrayMemoryError: Unable to allocate 7.45 GiB for an array", "raise_memory", "request_memory = 9600MB"),
    (1, "RuntimeError: HIP out of memory.", "fix_program", ""),
    (1, "ValueError: No padding token is set", "fix_program", ""),
    (1, "Error: the proxy has expired", "renew_credentials", ""),
    (1, "cp: Disk quota exceeded\nKeyError: 'mass'", "fix_program", ""),
    (1, "WARNING: AVX512 is not available here\nError: no table", "fix_program", ""),
    (1, "Error: input file a.root could not be opened", "provide_input", ""),
    (134, "", "fix_program", "SIGABRT"),
    (137, "", "unknown", "SIGKILL"),
    (143, "", "unknown", "SIGTERM"),
    (200, "", "fix_program", "by hand"),
]  # fmt: skip
REFUSALS = [
    ("ERROR: Failed to commit job submission into the queue.\nERROR: Memory must be under 16 GB", "fix_submit"),
    ("ERROR: Failed to commit job submission into the queue.", "unknown"),
    ("ERROR: Can't find address of local schedd", "retry"),
    ("ERROR: Failed to connect to local queue manager\nAUTHENTICATE:1003:Failed to authenticate with any method", "renew_credentials"),
    ("ERROR: Number of submitted jobs would exceed MAX_JOBS_PER_OWNER", "wait"),
    ('ERROR: Can\'t open "/home/ann/in" with flags 00 (No such file or directory)', "provide_input"),
    ('ERROR: Can\'t open "/home/ann/logs/o" with flags 01101 (No such file or directory)', "fix_submit"),
    ('ERROR: Can\'t open "/home/ann/o" with flags 01101 (Disk quota exceeded)', "free_space"),
]  # fmt: skip


@pytest.fixture(scope="module")
def causes(tmp_path_factory):
    files = {"s": "error = $(JOB).err\nqueue"}
    lines = []
    for at, (code, text, *_) in enumerate(ENDINGS):
        files[f"E{at}.err"] = text
        lines += node_job(f"E{at}", at + 1, code)
    for at, (text, _) in enumerate(REFUSALS):
        said = (f"From submit: {line}" for line in text.split("\n"))
        lines += [f"Submitting HTCondor Node R{at} job(s)...", *said, "Job submit failed after 1 tries."]
    nodes = [*(f"E{at}" for at in range(len(ENDINGS))), *(f"R{at}" for at in range(len(REFUSALS)))]
    files |= {"x.dag": "".join(f"JOB {node} s\n" for node in nodes), "x.dag.dagman.out": dagman_out(*lines, cluster=99)}
    with database(write(tmp_path_factory.mktemp("programs"), files)) as db:
        return {row["node"]: row for row in dicts(db, "from dag_diagnoses")}


@pytest.mark.parametrize("at", range(len(ENDINGS)), ids=[f"{own[0]} {own[1][-40:]}" for own in ENDINGS])
def test_a_programs_end(causes, at):
    assert causes[f"E{at}"]["remedy"] == ENDINGS[at][2]
    assert ENDINGS[at][3] in causes[f"E{at}"]["advice"]


@pytest.mark.parametrize("at", range(len(REFUSALS)), ids=[own[0][-40:] for own in REFUSALS])
def test_a_refused_submission(causes, at):
    assert causes[f"R{at}"]["remedy"] == REFUSALS[at][1]
