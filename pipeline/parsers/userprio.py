"""`condor_userprio -long` before HTCondor 24: one ad for all submitters, as Name1, Priority1, Name2, and so on."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa

from .ads import records as ad_records
from .masks import Masks
from .records import Records


def _ad_per_submitter(text: str) -> list[str]:
    """One ad for each number that ends a name. Each also gets the attributes without a number, such as LastUpdate."""
    by_number = defaultdict[str, str](str)
    for name, number, value in re.findall(r"(?m)^(\w+?)(\d*) *= *(.*)$", text):
        by_number[number] += f"{name} = {value}\n"
    common = by_number.pop("", "")
    return [own + common for own in by_number.values()] or [text]


def split(data: bytes, masks: Masks) -> Records:
    whole = ad_records.split(data, masks)
    ads = [_ad_per_submitter(text) for text in whole.texts.to_pylist()]
    # Each record needs a position of its own, so the new ads take consecutive ones from where the original begins.
    positions = [start + at for start, parts in zip(whole.positions, ads, strict=True) for at in range(len(parts))]
    texts = pa.array([part for parts in ads for part in parts], pa.string())
    return Records(np.array(positions, np.int64), texts, whole.problems)
