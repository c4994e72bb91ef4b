"""Put a question to a daemon, with a deadline."""

import importlib.util
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ... import stopping
from ...errors import SourceError

_CONFIG_FILES = ("/etc/condor/condor_config", "/usr/local/etc/condor_config", "~condor/condor_config")
_POLL_SECONDS = 0.1


def ask(whom: str, deadline_seconds: float, ads: IO[bytes] | None, question: str, **details: Any) -> dict[str, Any]:
    """Run the function of `daemon.py` that `question` names in a child process, and return its answer.

    Its ads go to the file `ads`. `whom` names the daemon in messages. Raises SourceError.
    """
    if importlib.util.find_spec("htcondor2") is None:
        raise SourceError(f"{whom}: talking to a pool needs the htcondor package (Linux only); install it")
    script = Path(__file__).with_name("daemon.py")
    arguments = {"question": question, "deadline_seconds": deadline_seconds, **details}
    command = [sys.executable, "-P", "-W", "ignore", str(script), json.dumps(arguments), str(os.getpid())]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=ads or subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,  # or a terminal's Ctrl-C would end it, which looks like a failure of the daemon
    ) as child:
        try:
            stderr_bytes = _wait_for(child, deadline_seconds)
        finally:
            child.kill()
    if stderr_bytes is None:
        raise SourceError(
            f"{whom}: no answer within {deadline_seconds:g} s; check the daemon, or raise pool.deadline_seconds"
        )
    last_line = stderr_bytes.decode(errors="replace").strip().rpartition("\n")[2]
    answer = json.loads(last_line) if child.returncode == 0 else {"error": last_line or "the bindings crashed"}
    if "error" in answer:
        raise SourceError(f"{whom}: {answer['error'].rstrip('.')}; {_way_out()}")
    return dict(answer)


def _wait_for(child: subprocess.Popen[bytes], seconds: float) -> bytes | None:
    """Its stderr, or None if it is still running after so many seconds."""
    deadline = time.monotonic() + seconds
    while not stopping.is_requested():
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(timeout=_POLL_SECONDS)[1]
        if time.monotonic() > deadline:
            return None
    # Python raises this in the main thread only. Unlike a SourceError, it is neither retried nor recorded.
    raise KeyboardInterrupt


def is_configured() -> bool:
    return "CONDOR_CONFIG" in os.environ or any(os.path.exists(os.path.expanduser(file)) for file in _CONFIG_FILES)


def _way_out() -> str:
    if is_configured():
        return "check that it is running and that this account may query it"
    return "no HTCondor configuration was found, so set CONDOR_CONFIG"
