"""Follow job ads to their user logs and DAG run directories."""

import os
import posixpath
import pwd
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...lake.manifest import Manifest
from ...parsers.ads.columns import Ads
from .discover import Place, Survey

# Only ads that a schedd wrote are followed. Anyone could have written a saved ad, and named any owner in it.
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


def _files_named(root: Path, harvested: Manifest, also: Callable[[Ads], None]) -> Iterator[tuple[str, str]]:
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


def places(root: Path, harvested: Manifest, survey: Survey, also: Callable[[Ads], None]) -> list[Place]:
    """The files that tonight's ads name. `also` is called with the same ads, so that they are parsed only once."""
    return of_accounts(_files_named(root, harvested, also), survey)


def of_accounts(files: Iterable[tuple[str | int, str]], survey: Survey) -> list[Place]:
    """A place for each pair of an account and a path. A path that does not exist on this machine is skipped."""
    found = []
    for account, path in sorted(set(files), key=str):
        try:
            os.stat(path)
            found.append(Place(path, owner=account if isinstance(account, int) else pwd.getpwnam(account).pw_uid))
        except KeyError:
            survey.not_read(path, f'no account here is named "{account}"', account)
        except PermissionError as error:
            survey.not_read(path, str(error.strerror), account)
        except OSError:
            continue
    return found
