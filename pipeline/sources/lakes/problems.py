"""Show another machine's problems here: how its sources did in its last run, what still lasts, and what was lost."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...lake.manifest import LASTING, Check, Issue, Manifest
from ...parsers import secrets
from ...parsers.masks import Masks
from .other import Other
from .streams import Pairs


def to_take(other: Other, news: Manifest) -> list[Issue]:
    """A failed source is left out, because its check tells of it."""
    last_run = other.state.runs[-1].batch
    losses = [own for own in news.issues if own.code not in LASTING and not own.is_early and own.batch <= last_run]
    return losses + [own for own in other.state.open_issues() if own.code != "source_failed"]


def as_ours(other: Other, issues: list[Issue], pairs: Pairs, masks: Masks) -> Iterator[Issue]:
    for issue in issues:
        # After a restore, that machine reads again, and reports again, what has been taken from it before.
        start = pairs.starts.get(issue.stream or 0)
        if issue.code == "record_unreadable" and issue.stream and (start is None or (issue.position or 0) < start):
            continue
        yield replace(
            issue,
            batch=0,
            machine=other.machine,
            path=other.path_here(issue.path),
            reason=secrets.mask(issue.reason, masks),
            stream=pairs.ids.get(issue.stream or 0),
            account=None,
        )


def checks(other: Other, pools: dict[str, str]) -> list[Check]:
    """Of its last run on the sources of its settings; if it has had none, of its last run."""
    state = other.state
    batch = max((own.batch for own in state.checks if own.is_configured), default=state.runs[-1].batch)
    ended_at = next(run.ended_at for run in state.runs if run.batch >= batch)
    latest = (own for own in state.checks if own.batch == batch)
    return [
        replace(own, batch=0, source=pools.get(own.source) or other.path_here(own.source), as_of=own.as_of or ended_at)
        for own in latest
    ]
