"""Rewrite ads of other syntaxes as `-long` text, so that the lake holds every ad in one form."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from . import markup
from .ads import records as ad_records
from .masks import Masks
from .records import Records
from .text import Problem, decode

Read = Callable[[str], dict[str, Any]]  # one ad's text to its attributes; raises ValueError


def split(spans: markup.Spans, read: Read, data: bytes, masks: Masks) -> Records:
    """Cut `data` into ads and convert each. `spans` finds each ad's bytes, and `read` parses its text."""
    starts, texts = [], []
    problems: list[Problem] = []
    for span in spans(data):
        if span.start == span.stop:
            continue
        try:
            ad = read(decode(data[span]))
        except ValueError as error:
            problems.append(Problem(span.start, f"unreadable ad: {error}"))
            continue
        lines = (f"{name} = {markup.unparse(value)}".replace("\n", " ") for name, value in ad.items())
        starts.append(span.start)
        texts.append("\n".join(lines).encode("utf-8", "backslashreplace") + b"\n\n")
    if not texts:
        return Records(np.zeros(0, np.int64), pa.array([], pa.string()), problems)
    ads = ad_records.split(b"".join(texts), masks)
    offsets = np.cumsum([0, *map(len, texts)])

    def in_file(positions: np.ndarray) -> np.ndarray:
        return np.asarray(np.array(starts)[np.searchsorted(offsets, positions, "right") - 1])

    problems += [Problem(int(in_file(np.array(problem.at))), problem.reason) for problem in ads.problems]
    return replace(ads, positions=in_file(ads.positions), problems=problems)
