"""The group and the user that the negotiator charges for a job.

It goes by AccountingGroup alone, which is group.user or just a user. Both may contain dots, so the job's other
attributes show where to split it.
"""

from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from .columns import Ads

_ATTRIBUTES = ("accountinggroup", "acctgroup", "acctgroupuser", "owner")


class Charged(NamedTuple):
    acct_group: str
    acct_user: str


def _split(name: str, group: str, group_user: str, owner: str) -> Charged:
    """Split the AccountingGroup `name` into group and user. An attribute that the ad lacks is passed as ""."""
    if not name or (group and name.lower() == group.lower()):
        return Charged(group, group_user or owner)
    if group and name.lower().startswith(f"{group.lower()}."):
        # A transform may have put the job into a subgroup of the group that it asked for.
        known_users = [group_user, owner, name[len(group) + 1 :]]
    else:
        known_users = [group_user, owner]
    for user in filter(None, known_users):
        if name == user or name.endswith(f".{user}"):
            return Charged(name[: -len(user) - 1], user)
    if "." not in name and name.lower().startswith("group_"):  # how HTCondor's manual names groups
        return Charged(name, group_user or owner)
    return Charged(*name.rpartition(".")[::2])


@lru_cache(20_000)
def _of_joined(attributes: str) -> Charged:
    group, user = _split(*map(str.strip, attributes.split("\n", 3)))
    return Charged(group.lower(), user)


def read(ads: Ads, label: str) -> pa.StringArray:
    """`label` is a field of Charged. Groups are in lower case, since the negotiator ignores their case."""
    columns = [ads.text(name).fill_null("") for name in _ATTRIBUTES]
    coded = pc.binary_join_element_wise(*columns, "\n").dictionary_encode()
    labels = [getattr(_of_joined(joined), label) or None for joined in coded.dictionary.to_pylist()]
    return pa.array(labels, pa.string()).take(coded.indices)
