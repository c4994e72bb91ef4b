"""The manual's cron line and systemd units, with its paths replaced by this test's."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, finished, one, write


@pytest.fixture
def manual(tmp_path):
    write(tmp_path, {"condorlake.toml": '[[source]]\npath = "history"', "history": finished(1)})
    text = (ROOT / "docs" / "operating.md").read_text()
    return text.replace("/srv/condorlake", str(tmp_path)).replace(
        "/opt/condorlake-env/bin", str(Path(sys.executable).parent)
    )


@pytest.mark.slow
def test_the_cron_line_runs_a_night_in_silence_and_with_no_environment(manual, tmp_path):
    [command] = re.findall(r"(?m)^30 2 \* \* \* (.*)", manual)
    as_cron_sets = {"PATH": "/usr/bin:/bin", "HOME": write(tmp_path / "home", {})}
    done = subprocess.run(["/bin/sh", "-c", command], env=as_cron_sets, cwd="/", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert one("data", "select count(*) from jobs") == 1 and Path("data/report.html").exists()


def test_systemd_accepts_the_units(manual, tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    units = dict(re.findall(r"(?s)# /etc/systemd/system/(\S+)\n(.*?)(?=\n# /etc|```)", manual))
    assert sorted(units) == ["condorlake.service", "condorlake.timer"]
    write(tmp_path, units)
    done = subprocess.run(["systemd-analyze", "verify", *(tmp_path / name for name in units)], capture_output=True)
    assert done.returncode == 0 and b"condorlake" not in done.stdout + done.stderr
