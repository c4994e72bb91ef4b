"""Cut a long answer into pages, since the bindings hold all of an answer in memory, at ten times its text.

A schedd has no offsets to page by, and neither ids nor dates are evenly spread or in order. So each job has a place
between 0 and PLACES, which is a hash of its id, and a page is a constraint that selects a range of places.
"""

import threading
from collections.abc import Callable, Iterator

PLACES = 1 << 20
FIRST_ADS = 2000  # an answer with fewer is not paged
THINNING = 64  # the size of a long answer is estimated by counting one in this many of its ads

_PAGE_BYTES = 32 << 20
_OVERFILL = 1.4  # how much fuller than planned a page may be
# 648055 is PLACES over the golden ratio, which spreads consecutive numbers most evenly. A cluster's ad has no ProcId.
_PLACE = f"((((ClusterId ?: 0) * 40503 + (ProcId ?: 0) + {PLACES}) % {PLACES} * 648055) % {PLACES})"
_one_at_a_time = threading.Lock()


def constraint(start: int, end: int) -> str:
    return f"{_PLACE} >= {start} && {_PLACE} < {end}"


def thinned() -> str:
    """A constraint that one in THINNING jobs meets."""
    return constraint(0, PLACES // THINNING)


def read(ask: Callable[[str, int], bool], count: int, ad_bytes: int, start: int = 0) -> Iterator[int]:
    """Call ask(constraint, most) for each page, and yield where the next begins.

    `ask` returns False, having kept nothing, if the page has `most` ads or more. It is then asked for half of it.
    """
    ads = max(_PAGE_BYTES // max(ad_bytes, 1000), 1)
    planned = width = max(PLACES * ads // max(count, 1), 1)
    while start < PLACES:
        end = min(start + width, PLACES)
        with _one_at_a_time:
            # A page of one place cannot be halved, so it has no limit.
            is_whole = ask(constraint(start, end), int(ads * _OVERFILL) + 3 if end > start + 1 else PLACES)
        if is_whole:
            start, width = end, min(width * 2, planned)
            yield start
        else:
            width = max((end - start) // 2, 1)
