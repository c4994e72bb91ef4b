"""The result of cutting part of a file into records, whatever its format."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from .ads.lines import ParsedAds
from .text import Problem


@dataclass(frozen=True)
class Records:
    """Whole records cut from a stretch of bytes, with the offset at which each began."""

    positions: np.ndarray
    texts: pa.StringArray
    problems: list[Problem]
    parsed: ParsedAds | None = None  # cutting ads also parses their lines, which need not be done again
