"""The kinds of ad, such as a finished job or a slot: how to recognise each, and its columns beyond `fields.py`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..adstash.documents import SOURCE
from ..text import mask_of, matches
from . import resources, transfers
from .columns import Ads
from .lines import BANNER

FORGOTTEN = "ForgottenAttempt"  # the MyType of what `forget` keeps of an attempt in a log
_ADSTASH = SOURCE.lower()


def _is_from(ads: Ads, adstash_source: str) -> np.ndarray:
    return mask_of(pc.equal(ads.text(_ADSTASH), adstash_source))


@dataclass(frozen=True)
class Signs:
    """Tests that tell the kinds apart. Each gives a boolean for every ad of a batch."""

    ads: Ads
    is_history: np.ndarray  # a schedd gave the ad as its history, so no banner says so

    def has_type(self, pattern: str) -> np.ndarray:
        return matches(self.ads.text("mytype").fill_null(""), f"(?i)^(?:{pattern})$")

    def has_banner(self, pattern: str) -> np.ndarray:
        return matches(self.ads.written(BANNER), pattern)

    @cached_property
    def has_cluster(self) -> np.ndarray:
        # A claimed slot has the GlobalJobId of the job that it runs, and is no job for that.
        has = self.ads.has
        may_be_job = has("clusterid") | ~(has("machine") | has("state") | has("activity")) | has("jobstatus")
        return mask_of(self.ads.integer("clusterid").is_valid()) & may_be_job

    @cached_property
    def has_proc(self) -> np.ndarray:
        return mask_of(pc.greater_equal(self.ads.integer("procid"), 0))

    @cached_property
    def is_other_epoch_record(self) -> np.ndarray:
        """A record of an epoch file that is not an attempt, such as a transfer; or an ad that was cut short (TORN)."""
        by_type = self.ads.has("epochadtype") & ~matches(self.ads.text("epochadtype"), "(?i)^epoch$")
        by_banner = self.has_banner(r"^(?:SPAWN|INPUT|OUTPUT|STARTER|CHECKPOINT|COMMON|TORN)\b")
        # A schedd's answer has no banners, and before HTCondor 24 no EpochAdType. But only an attempt has a JobStatus.
        is_partial = self.ads.has("epochwritedate") & ~self.ads.has("jobstatus") & ~self.ads.has("globaljobid")
        return by_banner | by_type | is_partial | _is_from(self.ads, "schedd_transfer_epoch_history")

    @cached_property
    def is_job(self) -> np.ndarray:
        return self.has_cluster & ~self.is_other_epoch_record

    @cached_property
    def is_attempt(self) -> np.ndarray:
        has = self.ads.has
        # Only a starter writes these attributes, so the ad is from startd history.
        by_starter = has("badputcausedbydraining") | has("starterexitstatus") | (has("jobpid") & has("jobstate"))
        by_adstash = _is_from(self.ads, "startd_history") | _is_from(self.ads, "schedd_job_epoch_history")
        return by_starter | by_adstash | self.has_banner("^EPOCH|RunInstanceId") | has("epochwritedate")

    @cached_property
    def has_left_queue(self) -> np.ndarray:
        has_ended = matches(self.ads.written("jobstatus"), r"^[34](\.0)?$")
        has_ended &= ~self.ads.has("servertime") | self.is_from_adstash
        return has_ended | self.is_history | self.ads.has(BANNER) | _is_from(self.ads, "schedd_history")

    @cached_property
    def is_from_adstash(self) -> np.ndarray:
        """Such an ad is of the past, so it never stands for the queue."""
        return self.ads.has(_ADSTASH)

    @cached_property
    def is_kept_in_lake_only(self) -> np.ndarray:
        """Valid ads that belong in no table, and are not worth an issue."""
        is_cluster = self.is_job & ~self.has_proc & self.ads.has("totalsubmitprocs") & ~self.has_left_queue
        return self.is_other_epoch_record | is_cluster | ~self.has_type("job|")


@dataclass(frozen=True)
class Kind:
    name: str  # models read its rows as staged_<name>
    fits: Callable[[Signs], np.ndarray]
    columns: Mapping[str, Callable[[Ads], pa.Array]] = field(default_factory=dict)
    has_extra_columns: bool = False  # those of the setting [columns]


def _is_queued(ad: Signs) -> np.ndarray:
    is_factory = ad.ads.has("jobmaterializenextprocid")
    return ad.is_job & ~ad.has_left_queue & ~ad.is_attempt & ~ad.is_from_adstash & (ad.has_proc | is_factory)


def _lists_transfers(ad: Signs) -> np.ndarray:
    has_list = np.logical_or.reduce([ad.ads.has(name) for name in transfers.LISTS])
    return has_list & ad.has_cluster & ad.is_other_epoch_record


def banner_time(ads: Ads) -> pa.Array:
    written = pc.extract_regex(ads.written(BANNER), r"CurrentTime *= *(?P<at>\d{9,10})\b").flatten()[0]
    return written.cast(pa.int64()).cast(pa.timestamp("s", "UTC"))


def _is_epoch(ads: Ads) -> pa.Array:
    by_adstash = _is_from(ads, "schedd_job_epoch_history")
    return pa.array(ads.has("epochwritedate") | matches(ads.written(BANNER), "RunInstanceId") | by_adstash)


def _attribute_count(ads: Ads) -> pa.Array:
    """Of two ads of a job, that with more is kept. adstash's counts one short, so that it loses to its original."""
    lines = ads.line_counts()
    return pa.array(np.where(ads.has(_ADSTASH), lines - 2, lines - ads.has(BANNER)))


_REQUESTS: dict[str, Callable[[Ads], pa.Array]] = {
    "other_resources": resources.of_jobs,
    "is_memory_request_derived": lambda ads: pa.array(matches(ads.written("requestmemory"), "(?i)usage")),
}

# An ad is of the first kind that fits it.
KINDS = (
    Kind(
        "slots",
        lambda ad: ad.has_type("machine|slot") | (ad.has_type("") & ad.ads.has("machine") & ~ad.has_cluster),
        {"resources": resources.of_slots},
    ),
    Kind("forgotten", lambda ad: ad.has_type(FORGOTTEN) & ~ad.has_cluster),
    Kind("schedds", lambda ad: ad.has_type("scheduler")),
    # condor_userprio leaves the type out.
    Kind("accounting", lambda ad: ad.has_type("accounting") | (ad.has_type("") & ad.ads.has("isaccountinggroup"))),
    Kind("transfers", _lists_transfers, {"results": transfers.results}),
    Kind(
        "runs",
        lambda ad: ad.is_job & ad.has_proc & ad.is_attempt,
        {"is_epoch": _is_epoch, "banner_time": banner_time},
        has_extra_columns=True,
    ),
    Kind(
        "jobs",
        lambda ad: ad.is_job & ad.has_proc & ad.has_left_queue,
        _REQUESTS
        | {
            "attributes": _attribute_count,
            "has_repeats": lambda ads: pa.array(ads.has_repeats()),
        },
        has_extra_columns=True,
    ),
    Kind("queue", _is_queued, _REQUESTS, has_extra_columns=True),
)
