"""Find the records in JSON: in an array, one after another, in a bulk file, or as the hits of a search.

A search's answer can be far larger than any record, so it is never parsed whole. The search for records goes into it,
and can be taken up again at the end of any span, without knowing what came before.
"""

import re
from collections.abc import Iterator

from .. import markup

_OBJECT = re.compile(r'(?:"(?P<member>\w+)"\s*:\s*)?(?P<brace>\{)(?=\s*")')
_ANSWER = re.compile(r'\{\s*"(?:(?:_scroll_id|pit_id|took|timed_out|_shards)"|(?:hits|aggregations)"\s*:\s*\{)')
_BULK_ACTION = re.compile(r'\{\s*"(?:index|create|delete)"\s*:\s*\{')


def spans(data: bytes) -> Iterator[slice]:
    """The bytes of each record that has ended. An empty span marks the end of something that is no record."""
    text = data.decode("latin-1")  # one character a byte
    end: int | None = 0
    while end is not None and (found := _OBJECT.search(text, end)):
        start = found.start("brace")
        if found["member"] == "hits" or _ANSWER.match(text, start):
            yield slice(end := start + 1, end)
        elif (end := markup.json_end(text, start)) is not None:
            # An object with a name before it is one of an answer's other members, such as its totals.
            yield slice(end if found["member"] or _BULK_ACTION.match(text, start) else start, end)
