"""The lake's folder: its format stamp, its index, and committing and reading manifests.

A manifest commits a batch. The index lists the manifests with their digests, which is how a missing or edited one is
noticed. A run can be killed between writing a manifest and updating the index, so a manifest that the index does not
list still counts if it holds the digest of the one before it.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import xxhash

from ..errors import Failure
from . import disk, migrations
from .manifest import FORMAT, TABLES, Index, Manifest

PRIVACY_FILE = "privacy.json"
KEY_FILE = "pseudonym-key"
ORDERS_FILE = "forgotten.json"


@dataclass
class Contents:
    """What the manifests say that the lake holds."""

    state: Manifest = field(default_factory=Manifest)  # all manifests added together
    digests: dict[int, str] = field(default_factory=dict)  # of the sound manifests from the last checkpoint on
    first_needed: int = 1  # the last checkpoint's batch
    stamp: str = ""  # the content of FORMAT
    index: Index | None = None  # None if the lake is new, or its index cannot be read
    faults: list[str] = field(default_factory=list)  # manifests and other small files that are missing or damaged


def _digest(data: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(data)


@dataclass(frozen=True)
class Lake:
    root: Path
    screen: Callable[[Manifest], None] | None = None  # may change each manifest before it is committed

    @property
    def manifests(self) -> Path:
        return self.root / "manifests"

    @property
    def exists(self) -> bool:
        """True also of a lake that is only partly there, as during a restore."""
        return (self.root / "FORMAT").exists() or bool(self.batches() or self.parquet_files())

    def manifest_file(self, batch: int) -> Path:
        return self.manifests / f"{batch:08d}.json"

    def batches(self) -> list[int]:
        return sorted(int(path.stem) for path in self.manifests.glob("*.json") if path.stem.isdigit())

    def parquet_files(self) -> set[str]:
        return {f"{table}/{path.name}" for table in TABLES for path in (self.root / table).glob("*.parquet")}

    def decode(self, batch: int) -> tuple[Manifest, str]:
        """A manifest and its digest. Raises OSError or ValueError."""
        data = self.manifest_file(batch).read_bytes()
        migrations.upgrade_manifest(manifest := msgspec.json.decode(data, type=Manifest))
        return manifest, _digest(data)

    def _read_index(self, contents: Contents) -> None:
        try:
            stamp = contents.stamp = (self.root / "FORMAT").read_text(errors="replace").strip()
        except FileNotFoundError:
            stamp = ""
        if not stamp:
            raise Failure(
                f"{self.root / 'FORMAT'}: missing or empty; finish restoring the lake, or write"
                f" {migrations.guess_format(self.root)} into that file. Nothing was changed"
            )
        if stamp not in migrations.READABLE_FORMATS:
            raise Failure(f"{self.root}: lake format {stamp[:20]!r} is unknown here; upgrade condorlake")
        if not migrations.format_has_index(stamp):
            return
        try:
            contents.index = msgspec.json.decode((self.root / "index.json").read_bytes(), type=Index)
        except (FileNotFoundError, ValueError):
            contents.faults.append(f"{self.root / 'index.json'}: the list of manifests is missing or damaged")
            return
        missing = (self.root / name for name in contents.index.files if not (self.root / name).exists())
        contents.faults += [f"{path}: missing" for path in missing]

    def _decode_or_none(self, batch: int) -> Manifest | None:
        try:
            return self.decode(batch)[0]
        except (FileNotFoundError, ValueError):
            return None

    def _follows(self, batch: int) -> bool:
        """Whether a manifest is readable and holds the digest of the one before it."""
        manifest, before = self._decode_or_none(batch), self.manifest_file(batch - 1)
        return manifest is not None and manifest.previous == (_digest(before.read_bytes()) if before.exists() else "")

    def _last_batch(self, contents: Contents) -> int:
        """The number of this lake's last manifest. Any later ones are left from a lake that it was restored over."""
        on_disk = self.batches()
        if contents.index:
            last = max(contents.index.manifests, default=0)
        elif contents.faults:
            last = max(on_disk, default=0)
        else:
            last = migrations.last_batch_without_index(on_disk, self._decode_or_none)
        while last + 1 in on_disk and self._follows(last + 1):
            last += 1
        return last

    def read(self) -> Contents:
        """A manifest that is missing or damaged is left out, and named in `faults`."""
        contents = Contents()
        if not self.exists:
            return contents
        self._read_index(contents)
        listed, last = contents.index.manifests if contents.index else {}, self._last_batch(contents)
        manifests = []
        for batch in range(last, min(listed, default=1) - 1, -1):
            contents.first_needed = batch
            try:
                manifest, digest = self.decode(batch)
                if listed.get(batch, digest) != digest or manifest.batch != batch:
                    raise ValueError("it is not as it was written")
            except (FileNotFoundError, ValueError) as error:
                what = "missing" if isinstance(error, FileNotFoundError) else f"damaged ({error})"
                contents.faults.append(f"{self.manifest_file(batch)}: manifest {what}")
                continue
            manifests.append(manifest)
            contents.digests[batch] = digest
            if manifest.is_checkpoint:
                break
        contents.state = Manifest.sum(reversed(manifests), last)
        return contents

    def _write_index(self, contents: Contents, writer: str) -> None:
        files = [name for name in (PRIVACY_FILE, KEY_FILE, ORDERS_FILE) if (self.root / name).exists()]
        contents.index = Index(dict(sorted(contents.digests.items())), files, writer)
        disk.write_whole(self.root / "index.json", msgspec.json.encode(contents.index))

    def begin(self, contents: Contents) -> None:
        """Get ready to write: make or upgrade the lake, and give this run an id. The caller holds the lock."""
        for folder in ("manifests", *TABLES):
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        self._write_index(contents, uuid.uuid4().hex[:12])
        if contents.stamp != str(FORMAT):
            migrations.upgrade_folder(self.root)
            disk.write_whole(self.root / "FORMAT", f"{FORMAT}\n".encode())
            contents.stamp = str(FORMAT)

    def commit(self, contents: Contents, manifest: Manifest) -> None:
        """Add the next batch, on disk and in `contents`. The files that `manifest` names must be on disk already."""
        assert contents.index, "begin() comes first"
        if self.screen:
            self.screen(manifest)
        batch = manifest.batch = contents.state.batch + 1
        manifest.previous = contents.digests.get(batch - 1, "")
        for entries in manifest.lists():
            for entry in entries:
                # A checkpoint repeats earlier entries. Any other entry is this batch's, even if copied from an old one.
                entry.batch = (entry.batch or batch) if manifest.is_checkpoint else batch
        for span in (span for stream in manifest.streams for span in stream.spans):
            span.batch = span.batch or batch
        for folder in {(self.root / part.file).parent for part in manifest.files}:
            disk.sync(folder)
        data = msgspec.json.encode(manifest)
        disk.write_whole(self.manifest_file(batch), data)
        if manifest.is_checkpoint:
            contents.state, contents.digests, contents.first_needed, contents.faults = Manifest(), {}, batch, []
        contents.state = Manifest.sum([contents.state, manifest], batch)
        contents.digests[batch] = _digest(data)
        self._write_index(contents, contents.index.writer)
