"""Run Prefect's server on loopback, in a child process that never outlives the command that started it.

Prefect's own temporary server is not used, because it keeps running when its parent is killed.
"""

import http.client
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import filelock

from condorlake import stopping
from condorlake.errors import Failure

_HOST = "127.0.0.1"
_STARTUP_SECONDS = 300  # a first start compiles Prefect and creates its database
_SHUTDOWN_SECONDS = 5
_MOST_DATABASE_BYTES = 20 << 20  # some two months of nights


@contextmanager
def running(folder: Path) -> Iterator[str]:
    """Start the server, and yield the URL of its API. Its database and its latest log are kept in `folder`."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(folder / ".lock", timeout=0))
        except filelock.Timeout:
            raise Failure(f"{folder.parent}: another condorlake run is writing here; wait for it to end") from None
        # Prefect's own pruning deletes rows but never shrinks the file, and would have to run within every night.
        if (database := folder / "prefect.db").exists() and database.stat().st_size > _MOST_DATABASE_BYTES:
            _delete_database(folder)
        starting = folder / ".starting"
        was_cut_short = starting.exists()
        starting.touch()
        url = _start(folder, stack)
        if not url and was_cut_short:
            # An interrupted start can leave a migration of Prefect's database half done, beyond repair.
            _delete_database(folder)
            url = _start(folder, stack)
        starting.unlink()
        if not url:
            raise Failure(f"Prefect's embedded server did not start; see {folder / 'server.log'}")
        yield url


def _delete_database(folder: Path) -> None:
    """This loses only Prefect's record of past runs, which nothing here reads. The server makes a new database."""
    # The database goes last, so that a kill cannot leave its write-ahead log for a new one to take up.
    for file in sorted(folder.glob("prefect.db*"), reverse=True):
        file.unlink()


def _start(folder: Path, stack: ExitStack) -> str | None:
    """Start a server that is shut down when `stack` closes. Returns its URL, or None if it failed to start."""
    with socket.create_server((_HOST, 0)) as listener, (folder / "server.log").open("wb") as log:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(os.getpid()), str(listener.fileno())],
            env=_environment(folder),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[listener.fileno()],
            start_new_session=True,  # out of reach of Ctrl-C, because the flow still talks to it while unwinding
        )
    with ExitStack() as unless_healthy:
        unless_healthy.callback(_kill, server)
        if not _is_healthy(port):
            return None
        unless_healthy.pop_all()
    stack.callback(_shut_down, server)
    return f"http://{_HOST}:{port}/api"


def _environment(folder: Path) -> dict[str, str]:
    from prefect import settings

    database = f"sqlite+aiosqlite:///{folder / 'prefect.db'}"
    with settings.temporary_settings({settings.PREFECT_SERVER_DATABASE_CONNECTION_URL: database}) as own:
        return {**os.environ, "PREFECT_UI_ENABLED": "0", **own.to_environment_variables(exclude_unset=True)}


def _is_healthy(port: int) -> bool:
    """The socket listens already, so the request waits until the server is ready, and fails if it exits."""
    with closing(http.client.HTTPConnection(_HOST, port, timeout=_STARTUP_SECONDS)) as connection:
        try:
            connection.request("GET", "/api/health")
            return connection.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False


def _kill(server: subprocess.Popen[bytes]) -> None:
    server.kill()
    server.wait()


def _shut_down(server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _SHUTDOWN_SECONDS
    try:
        server.terminate()
        while server.poll() is None and time.monotonic() < deadline and not stopping.is_requested():
            time.sleep(0.05)
    finally:
        _kill(server)


def _serve(parent_pid: int, listener: int) -> None:
    # Before the imports, which take seconds.
    stopping.watch_parent(parent_pid, lambda: os._exit(0))
    import uvicorn
    from prefect.server.api.server import create_app

    config = uvicorn.Config(
        lambda: create_app(ephemeral=True, final=True), factory=True, log_level="error", lifespan="on"
    )
    uvicorn.Server(config).run([socket.socket(fileno=listener)])


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
