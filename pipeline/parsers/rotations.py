"""How a log is renamed when it is rotated or packed (compressed)."""

import re

PACKED_ENDINGS = (".gz", ".xz", ".bz2", ".zst", ".zstd")
PACKED_SUFFIX = f"(?:{'|'.join(map(re.escape, PACKED_ENDINGS))})"

TIME_SUFFIX = r"\.\d{8}T\d{6}"  # a schedd's history.20260301T120000
_DATE_SUFFIX = r"-\d{8,10}"  # logrotate's history-20260301
_ROTATION = rf"(?:\.old|\.\d+|{TIME_SUFFIX}|{_DATE_SUFFIX})(?:{PACKED_SUFFIX})?"
# logrotate's date format is a setting, so after the name of one of the pool's own logs any number or date will do.
_POOL_LOG = re.compile(rf"/(?:\w+_)?(?:history|EventLog)(?:[.-][\dT.]+|\.old)?(?:{PACKED_SUFFIX})?$")


def without_packing(path: str) -> str:
    """history.1.gz gives history.1."""
    return re.sub(f"{PACKED_SUFFIX}$", "", path)


def rotated_from(path: str) -> str:
    """Undo one rotation: history.1.gz gives history. Any other path, history.gz included, is returned as it is."""
    return re.sub(f"{_ROTATION}$", "", path)


def without_rotation(path: str) -> str:
    """Strip every rotation and packing suffix, so that all files of one log have one name: EventLog.old.1.gz and
    EventLog.gz both give EventLog."""
    while (shorter := without_packing(rotated_from(path))) != path:
        path = shorter
    return path


def is_file_of(log: str, name: str) -> bool:
    """Whether `name` is the log itself, a packed copy of it or one of its rotations."""
    return name.startswith(log) and log in (name, without_packing(name), rotated_from(name))


def is_named_after(log: str, path: str) -> bool:
    """Whether `path` is `log` followed by any suffix: a rotation, or a file such as x.dag.nodes.log for x.dag."""
    return path.startswith(log) and bool(re.match(rf"\.|{_DATE_SUFFIX}", path.removeprefix(log)))


def is_pool_log(path: str) -> bool:
    """Whether the name is that of a history file or the global EventLog, or of a rotation of one."""
    return bool(_POOL_LOG.search(path))
