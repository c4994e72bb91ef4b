"""Follow job ads to their user logs and DAG run directories."""

import os
import posixpath
import pwd
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...lake.manifest import Issue, Manifest
from ...parsers.ads.columns import Ads
from .discover import Place

# A dump that anyone could have written may name any owner, so only a schedd's own word is followed.
_TRUSTED = ("queue", "history_reply", "history")
_ATTRIBUTES = ("osuser", "owner", "iwd", "userlog", "dagmannodeslog")


def files_of(folder: str | None, *logs: str | None) -> Iterator[str]:
    """A job's logs, from its Iwd and log attributes, and the dagman.out beside a log of DAGMan's."""
    for log in logs:
        if log and log != "/dev/null":
            yield (path := posixpath.normpath(posixpath.join(folder or "/", log)))
            for suffix in (".dagman.log", ".nodes.log"):
                if path.endswith(suffix):
                    yield path.removesuffix(suffix) + ".dagman.out"


def _named(root: Path, harvested: Manifest, also: Callable[[Ads], None]) -> Iterator[tuple[str, str]]:
    streams = [stream.id for stream in harvested.streams if stream.form in _TRUSTED]
    for part in (part for part in harvested.parts if part.table == "ads" and streams):
        for rows in pq.ParquetFile(root / part.file).iter_batches(batch_size=2000):
            texts = rows.filter(pc.field("stream").isin(streams))["text"]
            if not len(texts):
                continue
            also(ads := Ads(texts))
            columns = (ads.text(name).to_pylist() for name in _ATTRIBUTES)
            for account, owner, folder, *logs in set(zip(*columns, strict=True)):
                yield from ((account or owner or "", path) for path in files_of(folder, *logs))


def places(root: Path, harvested: Manifest, also: Callable[[Ads], None]) -> tuple[list[Place], list[Issue]]:
    """The files that the ads just read name. Those of other machines, and deleted ones, are passed over.

    `also` is shown the same ads, so that they are parsed once.
    """
    found, issues = [], []
    for account, path in sorted(set(_named(root, harvested, also))):
        try:
            os.stat(path)
            found.append(Place(path, owner=pwd.getpwnam(account).pw_uid))
        except KeyError:
            issues.append(Issue(kind="record", path=path, reason=f'not read: no account here is named "{account}"'))
        except PermissionError as error:
            issues.append(Issue(kind="record", path=path, reason=f"not read: {error.strerror}"))
        except OSError:
            continue
    return found, issues
