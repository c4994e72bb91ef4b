"""Take a sample of each pool's capacity and shares, and leave it in the lake's inbox."""

import tempfile
import time
from pathlib import Path
from typing import Any

from ...config import Pool, Settings
from ...errors import SourceError
from ...lake import inbox, privacy
from ...lake.store import Lake
from ...parsers.formats import FORMATS
from ...parsers.masks import Masks
from ..chunks import read_chunks
from .questions import ask

# What pool_samples needs of a slot, besides its site and the amounts of its resources.
_SLOT_ATTRIBUTES = (
    "MyType",
    "Name",
    "Machine",
    "State",
    "Offline",
    "PartitionableSlot",
    "BackfillSlot",
    "MachineResources",
)


def _ads(root: Path, pool: Pool, masks: Masks, question: str, **details: Any) -> list[str]:
    form = FORMATS["long"]
    # The raw answer may hold secrets, so its file has no name.
    with tempfile.TemporaryFile(dir=root) as answer:
        ask(pool.label, pool.deadline_seconds, answer, question, collector=pool.collector, **details)
        answer.seek(0)
        chunks = read_chunks(answer.read, form, 0, None)
        return [text for chunk in chunks for text in form.split(chunk.data, masks).texts.to_pylist()]


def sample(data: Path, settings: Settings) -> tuple[list[str], list[str]]:
    """Sample every pool. Returns a message for each pool that answered, and one for each that did not."""
    lake, taken, failures = Lake(data / "lake"), [], []
    lake.root.mkdir(parents=True, exist_ok=True)
    masks, attributes = privacy.in_force(lake, settings).masks, [*_SLOT_ATTRIBUTES, *settings.attributes.machine_site]
    for pool in settings.pools or (Pool(),):
        sampled_at = time.time()
        try:
            slots = _ads(lake.root, pool, masks, "capacity", attributes=attributes)
            shares = _ads(lake.root, pool, masks, "accounting")
        except SourceError as error:
            failures.append(str(error))
            continue
        texts = {"sample": slots, "accounting": shares}
        ads = {form: "".join(text.rstrip("\n") + "\n\n" for text in own) for form, own in texts.items()}
        inbox.write(lake.root, inbox.Sample(pool.label, sampled_at, ads))
        taken.append(f"{pool.label}: {len(slots)} slots and {len(shares)} accounting ads, for the next run to load.")
    return taken, failures
