"""What the published warehouse holds: which lake, how much of it, and which program made it.

That is kept in a note beside the file, because a user who has the file open for writing locks every reader out.
"""

from pathlib import Path

import duckdb
import msgspec
import xxhash

from ..config import Settings, machine_zone
from ..errors import Failure
from ..lake import disk
from ..lake.manifest import Manifest
from ..parsers.ads.fields import FIELDS
from . import catalog, descriptions, models, sql_files
from .connection import FILE_NAME, open_read_only

_PACKAGE = Path(__file__).parents[1]
_LOADERS = ("extract.py", "load.py", "matches.py", "models.py")  # the modules here that shape rows, as the parsers do
_DEFINERS = ("catalog.py", "descriptions.py", "increments/kept.py", "increments/watch.py")


class Note(msgspec.Struct, frozen=True):
    loaded_through: int  # the last batch
    lineage: str | None = None  # tells the lake from any other with as many batches; release 1.0 wrote none
    rows_digest: str = ""  # of all that shapes rows: a change rebuilds the warehouse
    views_digest: str = ""  # of views, descriptions and their settings: a change defines them again
    settings_digest: str = ""  # of the lake files that the views read: a change only updates those
    edition: str = ""  # new whenever the first two digests are, or the warehouse is rebuilt
    file: str = ""  # the warehouse's size and time


def digest(*things: object) -> str:
    return xxhash.xxh3_64_hexdigest(msgspec.json.encode(things))


def lineage(state: Manifest, through: int) -> str:
    return digest([(run.batch, run.started_at) for run in state.runs if run.batch <= through])


def rows_digest(settings: Settings) -> str:
    """Comments in SQL and the descriptions of fields are left out."""
    python = [*sorted(_PACKAGE.glob("parsers/**/*.py")), *(_PACKAGE / "warehouse" / name for name in _LOADERS)]
    code = [path.read_bytes() for path in python if path != _PACKAGE / "parsers/ads/fields.py"]
    fields = [(field.name, field.type, field.attributes, field.kinds) for field in FIELDS]
    files = [*sql_files.folder("tables").values(), *sql_files.folder("edits").values(), *catalog.macros_of_models()]
    sql = [file.code for file in files] + [
        (name, model.file.code, model.write, model.forget, model.file.header.get("first columns"))
        for name, model in sorted(models.models().items())
    ]
    labels = msgspec.structs.replace(settings.attributes, drop=None)
    extra = {name: (column.attribute, column.type) for name, column in settings.columns.items()}
    return digest(code, fields, sql, duckdb.__version__, labels, extra, settings.warehouse.keep_days)


def views_digest(settings: Settings, own_views: dict[Path, str]) -> str:
    files = catalog.definitions() | catalog.relations() | sql_files.folder("checks")
    code = [(_PACKAGE / "warehouse" / name).read_bytes() for name in _DEFINERS]
    own = {str(path): text for path, text in own_views.items()}
    texts = [*(file.text for file in files.values()), sql_files.query("changed_days")]
    chosen = (settings.columns, settings.alerts, settings.timezone or machine_zone())
    return digest(list(files), texts, code, descriptions.shared(), chosen, own)


def _note_file(data: Path) -> Path:
    return data / ".warehouse.json"


def _size_and_time(file: Path) -> str:
    info = file.stat()
    return f"{info.st_size} {info.st_mtime_ns}"


def write(data: Path, note: Note) -> None:
    signed = msgspec.structs.replace(note, file=_size_and_time(data / FILE_NAME))
    disk.write_whole(_note_file(data), msgspec.json.encode(signed))
    (data / f".{FILE_NAME}.seal").unlink(missing_ok=True)  # release 1.0's note


def discard(data: Path) -> None:
    """The next run then rebuilds the warehouse."""
    _note_file(data).unlink(missing_ok=True)


def read(data: Path) -> Note | None:
    """Of a warehouse that is not the one we published, or was written to since, the digests are empty."""
    if not (data / FILE_NAME).exists():
        return None
    try:
        note = msgspec.json.decode(_note_file(data).read_bytes(), type=Note)
        if note.file == _size_and_time(data / FILE_NAME):
            return note
    except (OSError, ValueError):
        note = None
    try:
        with open_read_only(data) as db:
            [(state,)] = db.execute("select state from internal.state").fetchall()
        return Note(state["loaded_through"], state.get("lineage"))
    except (Failure, duckdb.Error):
        return note and Note(note.loaded_through, note.lineage)


def loaded_through(data: Path) -> int:
    note = read(data)
    return note.loaded_through if note else 0


def mismatch(data: Path, state: Manifest) -> str | None:
    """What to say if the warehouse holds batches that this lake does not."""
    note, lake = read(data), data / "lake"
    way_out = "finish restoring it, or have `condorlake rebuild` make the warehouse from the lake as it is"
    if not note or not note.loaded_through:
        return None
    if not state.batch:
        return f"{lake}: the lake is missing or has no manifests; restore it, or delete {data} to start afresh"
    if note.loaded_through > state.batch:
        return (
            f"{lake}: manifests after {state.batch} are missing, and the warehouse holds batches up to"
            f" {note.loaded_through}; {way_out}"
        )
    if note.lineage and note.lineage != lineage(state, note.loaded_through):
        return f"{lake}: not the lake that the warehouse was made from; {way_out}"
    return None
