"""Replace what users wrote with keyed hashes."""

from pathlib import Path

from ..errors import UsageError
from ..parsers.ads.fields import EXTRA
from ..warehouse.connection import Connection, identifier
from ..warehouse.names import WITH_EXTRA_COLUMNS
from . import files

MARK = "condorlake.pseudonymised"  # in the metadata of each file that is

# Text that HTCondor, an administrator or we chose. All other text may hold a person's name.
_IMPERSONAL = frozenset(
    """global_job_id submitter_job_id routed_from schedd status dag_status state alert kind command source site
    desired_sites execute_host execute_hosts machine slot address universe job_type jobmanager rm_contact
    outcome result cause inner_cause last_stage signal version event_name resource unit assigned dimension
    stage section failure measure meaning routed_to pool direction protocol remedy code negotiator""".split()
)
_IMPERSONAL_DIMENSIONS = "('pool', 'site', 'day', 'execute_host')"


def _hashed(value: str) -> str:
    return f"'p-' || sha256(getvariable('salt') || {value})[:12]"


def extra_columns(db: Connection) -> set[str]:
    """The operator's own. One may have the name of an impersonal column elsewhere, such as `stage`."""
    stored = db.table("internal.job_records").columns
    return {name.removeprefix(EXTRA) for name in stored if name.startswith(EXTRA)}


def of(relation: str, name: str, kind: str, extra: set[str]) -> str:
    """The SQL for one column, of DuckDB's type `kind`."""
    column = identifier(name)
    is_personal = (relation in WITH_EXTRA_COLUMNS and name in extra) or (relation, name) == ("source_health", "source")
    has_text = any(word in kind for word in ("VARCHAR", "JSON", "BLOB", "VARIANT"))
    if not has_text or (name in _IMPERSONAL and not is_personal):
        return column
    if name.endswith("resources") and kind.startswith("STRUCT"):
        return column
    if name == "label" and relation in ("waste", "delay_breakdown", "nightly_changes"):
        return f"case when dimension in {_IMPERSONAL_DIMENSIONS} then label else {_hashed(column)} end as label"
    if kind == "VARCHAR":
        return f"{_hashed(column)} as {column}"
    if kind == "VARCHAR[]":
        return f"list_transform({column}, lambda item: {_hashed('item')}) as {column}"
    raise UsageError(
        f"{relation}.{name} cannot be pseudonymised; export other tables, or set export.pseudonymise = false"
    )


def has_files(output: Path) -> bool:
    return any(MARK.encode() in files.metadata(path) for path in output.glob("*/*.parquet"))


def remove_clear_files(output: Path) -> None:
    files.remove(path for path in files.exported(output) if MARK.encode() not in files.metadata(path))
