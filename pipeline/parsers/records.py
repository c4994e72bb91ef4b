"""The result of cutting part of a file into records, whatever its format."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from .scanner.lines import RecordLines
from .text import Problem


@dataclass(frozen=True)
class Records:
    """Whole records cut from a stretch of bytes, with the offset at which each began."""

    positions: np.ndarray
    texts: pa.StringArray
    problems: list[Problem]
    lines: RecordLines | None = None  # cutting also finds the lines, which need not be done again
