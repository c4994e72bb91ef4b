"""Write the ads that a daemon sends to the lake."""

import tempfile
import time
from typing import Any

import msgspec

from ...config import Pool
from ...lake.manifest import Manifest, Stream
from ...parsers.formats import FORMATS
from ..chunks import Destination, Sink, read_chunks
from .questions import ask


class Answers:
    """Asks a daemon one or more questions, and stores the ads of all the answers as one stream."""

    def __init__(self, to: Destination, pool: Pool, stream: Stream) -> None:
        self._to, self._pool, self._stream = to, pool, stream
        self._sink = Sink(to, FORMATS["long"], is_history=stream.form == "history_reply")
        self._asked_at, self._length = time.time(), 0

    def ask(self, question: str, **details: Any) -> dict[str, Any]:
        """Raises SourceError, and then keeps nothing of this answer."""
        stream = self._stream
        # The raw answer holds secrets, so its file has no name.
        with tempfile.TemporaryFile(dir=self._to.root) as ads:
            answer = ask(stream.path, self._pool.deadline_seconds, ads, question, **details)
            ads.seek(0)
            for chunk in read_chunks(ads.read, self._sink.form, self._length, None):
                self._sink.add(stream.id, stream.path, chunk)
            self._length += ads.tell()
        return answer

    def close(self) -> Manifest:
        parts = self._sink.close()
        records = self._sink.records[self._stream.id]
        stream = msgspec.structs.replace(self._stream, records=records, modified_at=self._asked_at)
        return Manifest(parts, [stream], issues=self._sink.issues)
