"""A real Prefect server on loopback, for all the workers of a test session."""

import json
import os
import secrets
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil

from tests.helpers import wait_until

_RECORD = "process.json"


def free_port():
    """It is below the ports that the kernel hands out, so that no connection takes it while a server starts."""
    while True:
        with suppress(OSError), socket.socket() as listener:
            listener.bind(("127.0.0.1", 20000 + secrets.randbelow(10000)))
            return listener.getsockname()[1]


def start(folder):
    """It outlives the worker that starts it, until `stop`."""
    port = free_port()
    url = f"http://127.0.0.1:{port}/api"
    command = [Path(sys.executable).with_name("prefect"), "server", "start", "--no-ui", "--host", "127.0.0.1"]
    own = {"PREFECT_HOME": str(folder), "PREFECT_API_URL": url}
    quiet = {"PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1"}
    folder.mkdir()
    with (folder / "server.log").open("w") as log:
        server = psutil.Popen(
            [*command, "--port", str(port)],
            env=os.environ | own | quiet,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    (folder / _RECORD).write_text(json.dumps({"url": url, "pid": server.pid}))

    def is_healthy():
        assert server.poll() is None, (folder / "server.log").read_text()
        with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=60):
            return True

    try:
        wait_until(is_healthy, "the Prefect server", 300)
    except BaseException:
        stop(folder)
        raise


def url_of(folder):
    return json.loads((folder / _RECORD).read_text())["url"]


def stop(folder):
    with suppress(FileNotFoundError, psutil.NoSuchProcess, psutil.AccessDenied):
        server = psutil.Process(json.loads((folder / _RECORD).read_text())["pid"])
        if Path(server.cwd()) == folder.resolve():  # or the number is another process's by now
            server.kill()
