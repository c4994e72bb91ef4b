"""Ask the pool about one job."""

import re
import shlex
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from ..errors import SourceError, UsageError
from ..parsers.text import decode
from ..reports.jobs import parse_id
from ..sources.pool.questions import ask
from .bundle import DEADLINE_SECONDS, Unavailable


class NotInPool(Unavailable):
    """Every schedd answered, and none has the job."""


@dataclass(frozen=True)
class LiveAd:
    text: str  # with its secrets
    schedd: str
    is_queued: bool

    @property
    def environment(self) -> dict[str, str]:
        values: list[str] = []
        for name, text in re.findall(r'(?im)^(Env|Environment) = "(.*)"$', self.text):
            try:
                values += text.split(";") if name.lower() == "env" else shlex.split(text.replace("''", "'\"'\"'"))
            except ValueError:
                values += text.split()
        return dict(value.split("=", 1) for value in values if "=" in value)


def _ads(whom: str, question: str, **details: Any) -> str:
    with tempfile.TemporaryFile() as file:
        ask(whom, DEADLINE_SECONDS, file, question, **details)
        file.seek(0)
        return decode(file.read()).strip()


def find(job_id: str, schedd: str | None, pool: str | None) -> LiveAd:
    """The job's ad from a schedd's queue, or else from its history. Raises Unavailable."""
    cluster, proc, global_id = parse_id(job_id)
    constraint = f"ClusterId == {cluster} && ProcId == {proc}"
    if global_id:
        constraint += ' && GlobalJobId == "{}"'.format(re.sub(r'["\\]', "", global_id))
    try:
        schedds = ask("the collector", DEADLINE_SECONDS, None, "locate", collector=pool)["schedds"]
    except SourceError as error:
        raise Unavailable(str(error)) from None
    wanted = schedd or (global_id or "").partition("#")[0]

    def look(name: str, address: str, version: str) -> LiveAd | SourceError | None:
        try:
            for question in ("queue", "past_job"):
                if text := _ads(name, question, address=address, version=version, constraint=constraint):
                    return LiveAd(text + "\n", name, question == "queue")
        except SourceError as error:
            return error
        return None

    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda place: look(*place), [s for s in schedds if wanted in ("", s[0])]))
    found = [answer for answer in answers if isinstance(answer, LiveAd)]
    if len(found) > 1:
        raise UsageError(f"job {job_id} is on {' and '.join(ad.schedd for ad in found)}; choose one with --schedd")
    if errors := [str(answer) for answer in answers if isinstance(answer, SourceError) and not found]:
        raise Unavailable("; ".join(errors))
    if not found:
        raise NotInPool(f"no queue or history{f' of {wanted}' if wanted else ''} holds it")
    return found[0]


def count_matches(ad: str, pool: str | None) -> str:
    counts = ask("the collector", DEADLINE_SECONDS, None, "matches", collector=pool, job=ad)
    requirements = re.search(r"(?im)^Requirements = .*", ad)
    return (
        f"{requirements[0] if requirements else 'The job has no Requirements.'}\n\n"
        f"{counts['slots']} slots are in the pool.\n{counts['wanted']} meet the job's requirements as they are now.\n"
        f"{counts['mutual']} of those are also willing to run it.\n"
    )
