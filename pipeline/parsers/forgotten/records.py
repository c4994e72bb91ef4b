"""Apply the orders to a batch of records: reduce the ads that they cover, and replace the names in all others."""

import re
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..ads import charged, facts, labels
from ..ads.columns import Ads
from ..ads.facts import Choices
from ..ads.lines import BANNER
from ..text import mask_of, matches, patch
from . import reduced
from .orders import Orders, Person

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_ATTRIBUTE = re.compile(r"\s*(\w+) = ")
# These say whose a job is, or where it ran, and stay as they are. A group or a host may have a person's name.
_OF_JOBS = ("Owner", "AcctGroup", "AcctGroupUser", "AccountingGroup", "MyType", *reduced.IDS_AND_HOSTS)
_OF_MACHINES = ("Name", "Machine", "MyType", "RemoteGroup")
_DATE = r"(?im)^(?:QDate|CompletionDate|EnteredCurrentStatus) = (?P<at>\d{1,12})$"


def _having(texts: pa.StringArray, names: dict[str, Person]) -> np.ndarray:
    return np.logical_or.reduce([np.zeros(len(texts), bool), *(mask_of(pc.match_substring(texts, n)) for n in names)])


def _edited(texts: pa.StringArray, is_chosen: np.ndarray, edit: Callable[[str], str]) -> pa.StringArray:
    rows = np.flatnonzero(is_chosen)
    if not len(rows):
        return texts
    return patch(texts, rows, pa.array(map(edit, texts.take(rows).to_pylist()), pa.string()))


def _labelling(choices: Choices) -> list[str]:
    return [name for label in (*reduced.KEPT_LABELS, "machine_site") for name in choices.labels.get(label, ())]


def _by_line(edit: Callable[[str], str], left_alone: Sequence[str]) -> Callable[[str], str]:
    attributes = {name.lower() for name in left_alone} - {"gridresource"}

    def of_line(line: str) -> str:
        return line if (found := _ATTRIBUTE.match(line)) and found[1].lower() in attributes else edit(line)

    return lambda text: "\n".join(map(of_line, text.split("\n")))


def of_texts(texts: pa.StringArray, orders: Orders) -> pa.StringArray:
    names = orders.names_in(texts)
    return _edited(texts, _having(texts, names), orders.replacer(names))


def of_events(texts: pa.StringArray, orders: Orders, choices: Choices) -> pa.StringArray:
    names = orders.names_in(texts)
    return _edited(texts, _having(texts, names), _by_line(orders.replacer(names), _labelling(choices)))


def _people(ads: Ads, choices: Choices) -> list[pa.StringArray]:
    """Each name under which an ad is someone's."""
    in_banner = pc.struct_field(pc.extract_regex(ads.written(BANNER), r'Owner ?= ?"(?P<name>[^"]*)"'), 0)
    owner = pc.coalesce(ads.text("owner"), in_banner)
    return [owner, charged.read(ads, "acct_user"), labels.read(ads, choices.labels.get("acct_user", ()))]


def _is_of_people(
    ads: Ads, is_job: np.ndarray, names: dict[str, Person], orders: Orders, choices: Choices
) -> np.ndarray:
    """Also notes in `orders` who is back, and who else has such a name as a part of theirs."""
    people, submitted, is_covered = _people(ads, choices), ads.number("qdate"), np.zeros(ads.count, bool)
    for name, person in names.items():
        is_named = is_job & np.logical_or.reduce([mask_of(pc.equal(own, name)) for own in people])
        others = (own.filter(is_job & ~is_named).drop_null().unique().to_pylist() for own in people)
        orders.spare(name, chain.from_iterable(others))
        person.is_back |= bool((is_named & mask_of(pc.greater(submitted, person.until))).any())
        is_covered |= is_named & mask_of(pc.less_equal(submitted, person.until).fill_null(not person.is_back))
    return is_covered


def _without_names(
    ads: Ads, is_job: np.ndarray, names: dict[str, Person], orders: Orders, choices: Choices
) -> pa.StringArray:
    """Only strings change, so that each ad stays valid."""
    replace, texts = orders.replacer(names), ads.texts

    def in_strings(line: str) -> str:
        return _STRING.sub(lambda found: replace(found[0]), line)

    has_name = _having(texts, names) & ~mask_of(ads.boolean("isaccountinggroup"))
    is_submitter = matches(ads.text("mytype"), "(?i)^(accounting|submitter)$") | ads.has("isaccountinggroup")
    for is_of_kind, left_alone in (
        (is_job, _OF_JOBS),
        (~is_job & is_submitter, ()),
        (~is_job & ~is_submitter, _OF_MACHINES),
    ):
        texts = _edited(texts, has_name & is_of_kind, _by_line(in_strings, [*left_alone, *_labelling(choices)]))
    return texts


def _may_be_older(texts: pa.StringArray, before: float | None) -> np.ndarray:
    """A quick test that spares the parsing of most new ads."""
    if before is None:
        return np.zeros(len(texts), bool)
    return mask_of(pc.less(pc.struct_field(pc.extract_regex(texts, _DATE), 0).cast(pa.int64()), before))


def of_ads(texts: pa.StringArray, orders: Orders, choices: Choices) -> pa.StringArray:
    """An ad that goes altogether, such as the record of a transfer, becomes null."""
    if orders.names_in(texts) or _may_be_older(texts, orders.before).any():
        return of_parsed_ads(Ads(texts), orders, choices, np.zeros(len(texts), bool))
    return texts


def of_parsed_ads(ads: Ads, orders: Orders, choices: Choices, is_due: np.ndarray) -> pa.StringArray:
    """`is_due` marks further ads of forgotten jobs, which need not show that by themselves."""
    names = orders.names_in(ads.texts)
    kinds = facts.sort(ads, np.zeros(ads.count, bool))
    is_of_job = np.isin(kinds, ["jobs", "runs", "queue"])
    is_other = np.isin(kinds, ["transfers", ""]) & (ads.has("clusterid") | ads.has("globaljobid") | ads.has(BANNER))
    is_covered = is_due | _is_of_people(ads, is_of_job | is_other, names, orders, choices)
    if orders.before is not None:
        ended = ads.first_of("time", ["CompletionDate", "EnteredCurrentStatus"]).cast(pa.int64())
        has_ended = (kinds == "jobs") | ((kinds == "queue") & matches(ads.written("jobstatus"), "^[34]$"))
        is_covered |= has_ended & mask_of(pc.less(ended, orders.before))
        is_covered |= (kinds == "") & mask_of(pc.less(ads.number("qdate"), orders.before))
    texts = _without_names(ads, is_of_job | is_other, names, orders, choices)
    if len(rows := np.flatnonzero(is_covered & is_of_job)):
        texts = patch(texts, rows, reduced.reduce(ads.texts.take(rows), orders, choices))
    return pc.if_else(is_covered & is_other, None, texts)
