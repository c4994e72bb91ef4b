"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

import gc
import logging
import os
import sys

import click

from .. import __version__, stopping
from ..errors import Failure
from . import accounting, attention, forgetting, notices, querying, reporting, running
from .options import complain


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="condorlake")
@click.option("--data", hidden=True)
@click.option("--config", hidden=True)
@click.pass_context
def cli(context: click.Context, **shared: str | None) -> None:
    """Everything an HTCondor pool did, in one DuckDB file and in Parquet.

    \b
    Start with:  condorlake init && condorlake nightly
    Exit status: 0 done; 1 failed and nothing was published; 2 usage or settings;
                 3 a source failed and the rest was published.
    """
    given = {name: value for name, value in shared.items() if value}
    context.default_map = dict.fromkeys(cli.commands, given)


for module in (running, forgetting, querying, reporting, accounting, attention, notices):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            cli.add_command(command)


def _run() -> int:
    try:
        status = cli.main(prog_name="condorlake", standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        complain(f"{error.format_message().rstrip('.')}; see --help")
        return error.exit_code
    except Failure as error:
        complain(str(error))
        return error.exit_status
    except click.Abort:
        complain("interrupted")
        return stopping.INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return Failure.exit_status


def _set_up_output() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    log = logging.getLogger("condorlake")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.DEBUG if os.environ.get("CONDORLAKE_DEBUG") else logging.INFO)
    log.propagate = logging.getLogger("condorlake.progress").propagate = False


def run_and_exit() -> None:
    _set_up_output()
    try:
        stopping.watch_signals("condorlake: error: interrupted")
        sys.exit(_run())
    finally:
        # Whatever came of the KeyboardInterrupt: DuckDB and Prefect turn it into errors and results of their own.
        stopping.exit_if_requested()


def main() -> None:
    # Imports make many objects that last. Searching those for cycles, then and at the exit, slows a small command.
    gc.set_threshold(100_000)
    # We do no linear algebra, and the threads that NumPy starts for it would keep a core busy waiting.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        run_and_exit()
    finally:
        gc.freeze()
