"""The names and values of distinct lines of `Name = value`."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..text import mask_of, offsets_of, slices

BANNER = "***"


@dataclass(frozen=True)
class AdLines:
    distinct: pa.StringArray
    name_ids: np.ndarray  # for each line, its index in `names`
    names: pa.StringArray  # lower case; BANNER for a banner; the whole line where there is no " = "
    value_starts: np.ndarray  # for each line, where its value begins

    def having(self, is_name: np.ndarray) -> np.ndarray:
        """Which lines have one of the names that `is_name` marks."""
        return is_name.take(self.name_ids)


def parse(distinct: pa.StringArray) -> AdLines:
    edges = offsets_of(distinct)
    lengths = pc.find_substring(distinct, " = ").to_numpy()
    is_banner = mask_of(pc.starts_with(distinct, BANNER))
    name_lengths = np.where(is_banner, len(BANNER), np.where(lengths < 0, np.diff(edges), lengths))
    written = slices(distinct.buffers()[2], edges[:-1], edges[:-1] + name_lengths).dictionary_encode()
    folded = pc.ascii_lower(written.dictionary).dictionary_encode()
    name_ids = folded.indices.to_numpy()[written.indices.to_numpy()]
    value_starts = np.minimum(edges[:-1] + name_lengths + np.where(is_banner, 0, 3), edges[1:])
    return AdLines(distinct, name_ids, folded.dictionary, value_starts)
