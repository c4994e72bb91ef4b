"""The lake's folder: its format stamp, and committing and reading manifests."""

import os
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..errors import Failure
from .manifest import FORMAT, Manifest


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def publish(draft: Path, target: Path) -> None:
    """Rename so that, even after a power cut, `target` is whole: old or new."""
    sync(draft)
    draft.replace(target)
    sync(target.parent)


def write_whole(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{target.name}.draft")
    draft.write_bytes(data)
    publish(draft, target)


@dataclass(frozen=True)
class Lake:
    root: Path

    @property
    def manifests(self) -> Path:
        return self.root / "manifests"

    @property
    def exists(self) -> bool:
        return (self.root / "FORMAT").exists()

    def create(self) -> None:
        for folder in ("manifests", "ads", "events", "dags"):
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        if not self.exists:
            write_whole(self.root / "FORMAT", f"{FORMAT}\n".encode())

    def _manifest(self, batch: int) -> Path:
        return self.manifests / f"{batch:08d}.json"

    def batches(self) -> list[int]:
        return sorted(int(path.stem) for path in self.manifests.glob("*.json") if path.stem.isdigit())

    def read(self) -> tuple[Manifest, int]:
        """Everything committed, with the latest of each stream and cursor; and the first batch still needed."""
        stamp = (self.root / "FORMAT").read_text(errors="replace").strip()
        if stamp != str(FORMAT):
            raise Failure(f"{self.root}: lake format {stamp[:20]!r} is unknown here; upgrade condorlake")
        manifests: list[Manifest] = []
        last = max(self.batches(), default=0)
        for batch in range(last, 0, -1):
            try:
                manifests.insert(0, msgspec.json.decode(self._manifest(batch).read_bytes(), type=Manifest))
            except (FileNotFoundError, UnicodeDecodeError, msgspec.DecodeError) as error:
                raise Failure(
                    f"{self._manifest(batch)}: manifest missing or damaged ({error}); restore it from a backup"
                ) from None
            if manifests[0].is_checkpoint:
                break
        state = Manifest(batch=last)
        for manifest in manifests:
            state.add(manifest)
        state.streams = list({stream.id: stream for stream in state.streams}.values())
        state.cursors = list({cursor.path: cursor for cursor in state.cursors}.values())
        return state, last + 1 - len(manifests)

    def commit(self, manifest: Manifest, batch: int) -> None:
        """The caller holds the lock, and the files that `manifest` names are on disk."""
        manifest.batch = batch
        for entries in manifest.lists():
            for entry in entries:
                entry.batch = entry.batch or batch
        for folder in {(self.root / part.file).parent for part in manifest.parts}:
            sync(folder)
        write_whole(self._manifest(batch), msgspec.json.encode(manifest))

    def sweep(self, state: Manifest, first_needed: int) -> None:
        """Delete what no manifest names: files that were merged, and files of runs that died."""
        named = {part.file for part in state.parts}
        for path in self.root.glob("*/*.parquet"):
            if f"{path.parent.name}/{path.name}" not in named and path.parent.name != "damaged":
                path.unlink()
        for batch in self.batches():
            if batch < first_needed:
                self._manifest(batch).unlink()
