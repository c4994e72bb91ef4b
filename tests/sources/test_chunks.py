"""Wherever the blocks of a read happen to end, the same records come out."""

import io

from condorlake.parsers import limits
from condorlake.parsers.formats import FORMATS
from condorlake.sources import chunks
from tests.helpers import event, life


def test_a_record_is_whole_wherever_a_block_ends_and_an_oversized_one_costs_only_itself(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 4000)
    before, huge, after = (text.encode() for text in (life(1), event(8, 1, 0, "x" * 6000), life(2) * 20))
    data = before + huge + after
    for size in range(1500, 3500):
        monkeypatch.setattr(chunks, "CHUNK_BYTES", size)
        found = list(chunks.read_chunks(io.BytesIO(data).read, FORMATS["events"], 0, None))
        assert all(data[chunk.position :].startswith(chunk.data) for chunk in found), size
        assert b"".join(chunk.data for chunk in found if chunk.is_oversized) == huge, size
        kept = [chunk.data for chunk in found if not chunk.is_oversized]
        assert b"".join(kept) == before + after and all(text.endswith(b"\n...\n") for text in kept), size
