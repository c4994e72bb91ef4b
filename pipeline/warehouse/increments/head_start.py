"""Begin to load a backlog of logs while the harvest is still reading it.

A thread loads whole waves of the committed instalments into the next warehouse. That is no different from loading logs
on one night and their continuation on the next. If anything goes wrong, its work is dropped and the load begins anew.
"""

import logging
import queue
import threading
from contextlib import ExitStack
from pathlib import Path

from ...config import Settings
from ...lake.manifest import Manifest, Stream
from ...parsers.formats import FORMATS
from .. import build
from ..extract import Piece
from . import waves

log = logging.getLogger(__name__)


class HeadStart:
    """The caller holds the lock; `cleanup` stops the thread, and removes a draft that the load has not taken over."""

    def __init__(self, data: Path, settings: Settings, cleanup: ExitStack) -> None:
        self._data, self._settings = data, settings
        self._states = queue.SimpleQueue[Manifest | None]()
        self._thread = threading.Thread(target=self._work, name="head start", daemon=True)
        self._is_over = False
        self._draft: build.Draft | None = None
        self._cleanup = cleanup.enter_context(ExitStack())
        cleanup.callback(self._stop)

    def offer(self, state: Manifest) -> None:
        """`state` is the lake, of which the last batch is an instalment."""
        self._states.put(state)
        if self._thread.ident is None:
            self._thread.start()

    def _load_instalments(self) -> None:
        streams, waiting = dict[int, Stream](), list[Piece]()
        while (state := self._states.get()) and not self._is_over:
            new = state.after(state.batch - 1)
            # Saved output, such as that of condor_q, is judged as a whole.
            if not all(FORMATS[stream.form].is_log for stream in new.streams):
                continue
            self._draft = self._draft or build.begin(self._data, state, self._settings, self._cleanup)
            if not self._draft:
                return
            streams |= {stream.id: stream for stream in new.streams}
            waiting += map(Piece, new.parts)
            if len(divided := list(waves.divide(waiting))) > 1:  # the last one is not full yet
                build.load_early(self._draft, self._settings, list(streams.values()), divided[0])
                streams, waiting = {}, [piece for wave in divided[1:] for piece in wave]

    def _work(self) -> None:
        try:
            self._load_instalments()
        except Exception as error:  # the load meets the same fault if it lasts, and reports it
            log.debug("The early load is dropped: %r", error)
            self._draft = None

    def _stop(self, at_once: bool = True) -> None:
        self._is_over = True
        self._states.put(None)
        while self._thread.is_alive():
            if at_once and (draft := self._draft) and draft.db:
                draft.db.interrupt()
            self._thread.join(0.1)

    def finish(self) -> build.Draft | None:
        """Wait for the wave that is being loaded. Returns the draft for the load to go on with, if there is one."""
        self._stop(at_once=False)
        if not self._draft:
            self._cleanup.close()
        return self._draft
