"""What every splitter gives."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from .ad_lines import AdLines
from .text import Problem


@dataclass(frozen=True)
class Records:
    """Whole records cut from a stretch of bytes, with the offset at which each began."""

    positions: np.ndarray
    texts: pa.StringArray
    problems: list[Problem]
    lines: tuple[AdLines, np.ndarray] | None = None  # of ads, already parsed, and the first of each ad
