"""Divide the records of a load into waves that fit in memory, and parse each while the one before is being loaded."""

import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack

from ...config import Settings
from ...errors import Failure
from ...lake import parts, staging
from ...parsers.facts import Staged, joined
from ...tasks import cores
from ..extract import Extractor, Piece

log = logging.getLogger(__name__)

# A wave holds at most this much text of one table, and this many ads. Few of an ad's attributes become columns.
WAVE_BYTES = {"ads": 600 << 20, "dags": 64 << 20, "events": 150 << 20}
_WAVE_ADS = 150_000
DASK_FROM_BYTES = 256 << 20  # of text to parse
_DASK_CONNECT_SECONDS = 10

Wave = list[Piece]


def divide(pieces: Iterable[Piece]) -> Iterator[Wave]:
    # Ads first: events are then placed on their schedds once, not again when the ads arrive.
    wave, load = Wave(), 0.0
    for piece in sorted(pieces, key=lambda piece: list(WAVE_BYTES).index(piece.part.table)):
        part = piece.part
        share = max(part.text_bytes / WAVE_BYTES[part.table], part.rows / _WAVE_ADS if part.table == "ads" else 0)
        if wave and load + share > 1:
            yield wave
            wave, load = [], 0.0
        wave.append(piece)
        load += share
    if wave:
        yield wave


def _dask_workers(settings: Settings, unparsed: Wave, cleanup: ExitStack) -> Executor | None:
    """A rebuild repairs a data folder, so it must not depend on a cluster. Without one, this machine does the work."""
    if not settings.dask or sum(piece.part.text_bytes for piece in unparsed) < DASK_FROM_BYTES:
        return None
    try:
        from distributed import Client

        client = Client(settings.dask.address, timeout=_DASK_CONNECT_SECONDS, set_as_default=False)
        cleanup.callback(client.close)
        client.wait_for_workers(1, _DASK_CONNECT_SECONDS)
    except (ImportError, OSError) as error:
        log.warning("Parsing the lake here, because Dask at %s cannot be used: %s", settings.dask.address, error)
        return None
    return client.get_executor(pure=False)


def parsed(extractor: Extractor, waves: list[Wave], settings: Settings) -> Iterator[Staged]:
    """The staged tables of each wave. What the harvest has just parsed is not parsed again."""
    root = extractor.root
    unparsed = [piece for wave in waves for piece in wave if not staging.has(root, piece.part.file)]

    def begin(piece: Piece) -> list[Future[Staged]]:
        if parts.is_damaged(root, piece.part):
            raise Failure(parts.damage_report(root, piece.part))
        if staging.has(root, piece.part.file):
            return [threads.submit(lambda: joined(staging.read(root, piece.part.file)))]
        if workers and piece.part.table != "dags":  # a DAG's reading is joined with those before it
            return [workers.submit(extractor.records.parse, own) for own in extractor.by_row_group(piece)]
        return [threads.submit(extractor.read, own) for own in extractor.by_row_group(piece)]

    with ExitStack() as cleanup:
        cleanup.callback((threads := ThreadPoolExecutor(cores())).shutdown, cancel_futures=True)
        workers = _dask_workers(settings, unparsed, cleanup)
        begun: list[list[Future[Staged]]] = []
        for wave in waves:
            begun.append([future for piece in wave for future in begin(piece)])
            if len(begun) > 1:
                yield joined([future.result() for future in begun.pop(0)])
        if begun:
            yield joined([future.result() for future in begun.pop()])
