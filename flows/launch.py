"""Start the nightly flow: once, or on a schedule. Prefect reads its settings as it loads, so it loads late."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import filelock
import xxhash

from condorlake.config import DEFAULT_FILE, Settings, machine_zone
from condorlake.errors import Failure, UsageError

if TYPE_CHECKING:
    from .nightly import Ending

_HOW_TO_START = (
    "start one with `PREFECT_SERVER_ANALYTICS_ENABLED=false prefect server start --background`,"
    " then `export PREFECT_API_URL=http://127.0.0.1:4200/api`"
)
# Failures reach the user as our own one-line errors, and the server as Prefect's logs.
_QUIET = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL", "PREFECT_SERVER_EPHEMERAL_ENABLED": "false"}
_STARTUP_SECONDS = 300  # a first start compiles Prefect and creates its database
_BACKGROUND_SECONDS = 120


def _api_url() -> str | None:
    os.environ.update(_QUIET | os.environ)
    from prefect.settings import get_current_settings

    return get_current_settings().api.url


def _check_server(url: str) -> None:
    from prefect import get_client
    from prefect.settings import get_current_settings

    # `prefect server start --background` writes this, and returns long before the server listens.
    started = get_current_settings().home / "server.pid"
    with get_client(sync_client=True) as client:
        while error := client.api_healthcheck():
            if not started.exists() or time.time() > started.stat().st_mtime + _BACKGROUND_SECONDS:
                raise Failure(f"the Prefect server at {url} does not answer ({error}); {_HOW_TO_START}")
            time.sleep(1)


@contextmanager
def _output_to(file: Path) -> Iterator[None]:
    """Child processes started meanwhile inherit `file` as their stdout and stderr."""
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with file.open("wb") as log:
        try:
            for descriptor in saved:
                os.dup2(log.fileno(), descriptor)
            yield
        finally:
            for descriptor, original in saved.items():
                os.dup2(original, descriptor)
                os.close(original)


@contextmanager
def _embedded_server(folder: Path) -> Iterator[None]:
    """Prefect's temporary server, with its database and its stack traces kept in `folder`."""
    from prefect import settings
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogHandler
    from prefect.server.api.server import SubprocessASGIServer

    folder.mkdir(parents=True, exist_ok=True)
    own: dict[Any, str] = {
        settings.PREFECT_SERVER_DATABASE_CONNECTION_URL: f"sqlite+aiosqlite:///{folder / 'prefect.db'}",
    }
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(folder / ".lock", timeout=0))
        except filelock.Timeout:
            raise Failure(f"{folder.parent}: another condorlake run is writing here; wait for it to end") from None
        server = SubprocessASGIServer()
        stack.callback(server.stop)
        try:
            with settings.temporary_settings(own), _output_to(folder / "server.log"):
                server.start(timeout=_STARTUP_SECONDS)
        except RuntimeError:
            raise Failure(f"Prefect's embedded server did not start; see {folder / 'server.log'}") from None
        stack.enter_context(settings.temporary_settings({settings.PREFECT_API_URL: server.api_url}))
        stack.callback(EventsWorker.drain_all)
        stack.callback(APILogHandler().flush)
        yield


def _parameters(data: Path, config: Path | None) -> dict[str, str | None]:
    file = config or (DEFAULT_FILE if DEFAULT_FILE.exists() else None)
    return {"data": str(data), "config": str(file.absolute()) if file else None}


def run_once(data: Path, config: Path | None, settings: Settings) -> "Ending":
    os.umask(settings.umask)
    with ExitStack() as stack:
        if url := _api_url():
            _check_server(url)
        else:
            stack.enter_context(_embedded_server(data / "prefect"))
        from .nightly import Ending, nightly

        state = nightly(**_parameters(data, config), return_state=True)
        ending = getattr(state.data, "result", state.data)
        if not isinstance(ending, Ending):
            raise Failure(f"the flow ended as {state.name}: {state.message}")
        return ending


def serve(
    data: Path, config: Path | None, settings: Settings, cron: str | None, zone: str | None, say: Callable[[str], None]
) -> None:
    url = _api_url()
    from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    from .nightly import nightly

    cron, zone = cron or settings.schedule.cron, zone or settings.timezone or machine_zone()
    try:
        when = Cron(cron, timezone=zone)
    except ValueError:
        raise UsageError(f'"{cron}" is not a cron expression; "30 2 * * *" is half past two each night') from None
    if not url:
        raise UsageError(f"a schedule needs a Prefect server, and PREFECT_API_URL is not set; {_HOW_TO_START}")
    _check_server(url)
    name = f"{data.name}-{xxhash.xxh3_64_hexdigest(os.fsencode(data))[:6]}"
    say(f'Serving {nightly.name}/{name} at "{cron}" in {zone}, through {url}. Ctrl-C stops it.')
    sys.stdout.flush()
    # Prefect's runner makes tempdir/runner_storage, which in a shared /tmp only its first user could write to.
    with tempfile.TemporaryDirectory(prefix="condorlake-") as private:
        tempfile.tempdir = private
        nightly.serve(
            name=name,
            schedule=when,
            parameters=_parameters(data, config),
            limit=1,
            global_limit=ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW),
            entrypoint_type=EntrypointType.MODULE_PATH,
            print_starting_message=False,
        )
