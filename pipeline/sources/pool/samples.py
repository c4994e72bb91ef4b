"""Move the samples that `condorlake sample` left in the lake's inbox into a run's batch."""

import io
from pathlib import Path

from ...errors import SourceError
from ...lake import inbox
from ...lake.manifest import Manifest, Stream
from ...parsers.formats import FORMATS
from ..chunks import Sink, read_chunks
from ..harvest import Harvest


def take_in(harvest: Harvest) -> None:
    root = harvest.lake.root
    discard(root, harvest.state)  # in case a run was killed between committing samples and deleting them
    sink, streams = Sink(harvest.to, FORMATS["long"]), list[Stream]()
    for file in inbox.waiting(root):
        try:
            sample = inbox.read(file)
        except (OSError, ValueError) as error:
            harvest.checked(str(file), SourceError(f"this sample cannot be read ({error}); restore or delete it"))
            continue
        for form, ads in sample.ads.items():
            stream = harvest.new_stream(sample.pool, form, sample.sampled_at)
            stream.head = file.name
            streams.append(stream)
            for chunk in read_chunks(io.BytesIO(ads.encode()).read, sink.form, 0, None):
                sink.add(stream.id, stream.path, chunk)
    parts = sink.close()
    for stream in streams:
        stream.records = sink.records[stream.id]
    harvest.batch.add(Manifest(parts, streams, issues=sink.issues))


def discard(root: Path, committed: Manifest) -> None:
    """Delete from the inbox the samples that have been committed."""
    taken = {stream.head for stream in committed.streams if stream.form == "sample"}
    for file in inbox.waiting(root):
        if file.name in taken:
            file.unlink()
