"""Reduce a job's ad to what accounting needs. Only the attributes that are listed here stay."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ..ads import charged, expressions, labels
from ..ads.columns import Ads
from ..ads.facts import Choices
from ..ads.fields import FIELDS
from ..ads.lines import BANNER
from ..adstash.documents import SOURCE
from .orders import Orders

# Every number that a column is read from, and those attributes whose presence tells an ad's kind.
_NUMBERS = {
    attribute.lower(): attribute
    for attributes in (
        *(
            field.attributes
            for field in FIELDS
            if field.type not in ("text", "written") and {"jobs", "runs", "queue"} & set(field.kinds.split())
        ),
        "ImageSize JobMaterializeLimit JobMaterializeMaxIdle BadputCausedByDraining StarterExitStatus JobPid JobState",
    )
    for attribute in attributes.split()
    if attribute != "IsForgotten"
}
_CUSTOM_RESOURCE = re.compile(r"request\w+|\w+provisioned|\w+usage")
_LITERAL = r"(?i)^(?:-?\d+(?:\.\d*)?(?:e[-+]?\d+)?|true|false)$"
IDS_AND_HOSTS = (
    "GlobalJobId",
    "SubmitterGlobalJobId",
    "RoutedFromJobId",
    "RoutedToJobId",
    "RemoteHost",
    "LastRemoteHost",
)
KEPT_LABELS = ("site", "project", "gpu_model", "acct_group")


def quoted(texts: pa.StringArray) -> pa.StringArray:
    return pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '\\"'), '"', "")


def _literal(ads: Ads, name: str) -> pa.StringArray:
    return pc.if_else(pc.match_substring_regex(ads.written(name), _LITERAL), ads.written(name), None)


def _number(ads: Ads, name: str) -> pa.StringArray:
    """An expression gives way to its value, since it may quote any text, or refer to attributes that go."""
    value = pc.coalesce(_literal(ads, name), ads.number(name).cast(pa.string()), "undefined")
    return pc.if_else(ads.has(name), value, None)


def _requested_memory(ads: Ads) -> pa.StringArray:
    """A request that followed from the job's own use is not counted as one, so it must still look like that."""
    written, value = ads.written("requestmemory"), _number(ads, "requestmemory")
    stock = pa.array([text for text in written.unique().to_pylist() if text and expressions.stock(text)], pa.string())
    derived = pc.binary_join_element_wise("ifThenElse(true, ", value, ", MemoryUsage)", "")
    is_derived = pc.match_substring(written, "usage", ignore_case=True)
    return pc.if_else(is_derived, pc.if_else(pc.is_in(written, stock), written, derived), value)


def _stand_ins(names: pa.StringArray, orders: Orders) -> pa.StringArray:
    coded = names.dictionary_encode()
    stand_ins = [orders.stand_in(name) if name else None for name in coded.dictionary.to_pylist()]
    return pa.array(stand_ins, pa.string()).take(coded.indices)


def _account(ads: Ads, orders: Orders) -> dict[str, pa.StringArray]:
    """The attributes from which `charged` reads the same group as before, and a stand-in for the same user."""
    user, group = charged.read(ads, "acct_user"), charged.read(ads, "acct_group")
    name = pc.utf8_trim_whitespace(ads.text("accountinggroup"))
    prefixes = (
        whole.removesuffix(own) if whole and own and whole.endswith(own) and whole.lower() != its_group else None
        for whole, own, its_group in zip(name.to_pylist(), user.to_pylist(), group.to_pylist(), strict=True)
    )
    renamed = pc.binary_join_element_wise(pa.array(prefixes, pa.string()), _stand_ins(user, orders), "")
    return {
        "Owner": _stand_ins(ads.text("owner"), orders),
        "AcctGroup": group,
        "AcctGroupUser": _stand_ins(user, orders),
        "AccountingGroup": pc.coalesce(renamed, name),
    }


def _texts(ads: Ads, orders: Orders, choices: Choices) -> dict[str, tuple[str, pa.StringArray]]:
    """Each attribute's name and values, by its name in lower case."""
    labelling = (attribute for label in KEPT_LABELS for attribute in choices.labels.get(label, ()))
    kept = {name: labels.read(ads, [name]) for name in labelling if name.lower() not in _NUMBERS}
    kept |= {name: ads.text(name.lower()) for name in (*IDS_AND_HOSTS, "Machine", SOURCE)}
    account = _account(ads, orders)
    # A setting may take the group from AcctGroup as it is written.
    if any(name.lower() == "acctgroup" for name in kept):
        del account["AcctGroup"]
    users = {name: _stand_ins(ads.text(name.lower()), orders) for name in choices.labels.get("acct_user", ())}
    has_own_exit = pc.match_substring(ads.written("toe"), "OWN_ACCORD")
    is_dagman = pc.match_substring_regex(ads.text("cmd"), r"dagman(\.exe)?$")
    marks = {
        "ToE": pc.if_else(has_own_exit, "OF_ITS_OWN_ACCORD", "STOPPED"),
        "Cmd": pc.if_else(is_dagman, "condor_dagman", pa.scalar(None, pa.string())),
    }
    return {name.lower(): (name, values) for own in (marks, kept, users, account) for name, values in own.items()}


def reduce(texts: pa.StringArray, orders: Orders, choices: Choices) -> pa.StringArray:
    """Reducing an ad twice gives the same as once."""
    ads = Ads(texts)
    values = {name: (name, _literal(ads, name)) for name in ads.names if _CUSTOM_RESOURCE.fullmatch(name)}
    values |= {name: (shown, _number(ads, name)) for name, shown in _NUMBERS.items() if name in ads.names}
    values["requestmemory"] = "RequestMemory", _requested_memory(ads)
    values |= {name: (shown, quoted(own)) for name, (shown, own) in _texts(ads, orders, choices).items()}
    values["isforgotten"] = "IsForgotten", pa.repeat("true", ads.count)
    lines = [pc.binary_join_element_wise(f"{shown} = ", own, "\n", "") for _, (shown, own) in sorted(values.items())]
    banner = pc.replace_substring_regex(ads.written(BANNER), r' *\w+ ?= ?"[^"]*"', "")
    lines.append(pc.binary_join_element_wise(f"{BANNER} ", banner, "\n", ""))
    return pc.binary_join_element_wise(*lines, "", null_handling="replace")
