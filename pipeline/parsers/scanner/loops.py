"""The scanner's loops, in the part of Python that Numba can compile. They run as they are, too.

They allocate nothing: each fills arrays that its caller has made large enough.
"""

from typing import Any

from .primitives import digest, is_same, line_end

Numbers = Any  # integers: a NumPy array if the loop is compiled, and otherwise a memoryview, which Python reads faster

_ZERO, _NINE, _BLANK, _POINT, _MINUS, _PLUS, _SLASH, _COLON, _OPEN, _CLOSE, _T, _Z = b"09 .-+/:()TZ"


def find_lines(text: bytes, seen: Numbers, offsets: Numbers, ids: Numbers, firsts: Numbers) -> tuple[int, int]:
    """Find where each line starts, and give a line that has been seen before the id that it had then.

    `firsts` gets the first line of each id. `seen` begins as zeros, and has the latest line with each hash. A line that
    it has lost only gets a second id, so no input takes more than linear time. Returns the numbers of lines and of ids.
    """
    lines, distinct, start, twin, offsets[0] = 0, 0, 0, -1, 0
    end = line_end(text, start)
    while end:
        offsets[lines + 1] = end
        # Most records are much like an earlier one, so the line after the last line's twin is tried first.
        if lines and is_same(text, offsets[twin], offsets[twin + 1], start, end):
            ids[lines] = ids[twin]
        else:
            slot = digest(text, start, end) * len(seen) >> 32
            earlier, seen[slot] = seen[slot], lines
            if earlier < lines and is_same(text, offsets[earlier], offsets[earlier + 1], start, end):
                ids[lines], twin = ids[earlier], earlier
            else:
                ids[lines], firsts[distinct] = distinct, lines
                distinct += 1
        lines, twin, start = lines + 1, twin + 1, end
        end = line_end(text, start)
    return lines, distinct


def sort_by_name(
    ids: Numbers, firsts: Numbers, name_ids: Numbers, places: Numbers, sorted_ids: Numbers, sorted_ads: Numbers
) -> None:
    """List the id and the ad of each line, with the lines of one name together and in their order.

    `firsts` has each ad's first line, `name_ids` each id's name, and `places` where each name's lines are to begin.
    """
    for ad in range(len(firsts) - 1):
        for id_ in ids[firsts[ad] : firsts[ad + 1]]:
            name = name_ids[id_]
            place = places[name]
            sorted_ids[place], sorted_ads[place], places[name] = id_, ad, place + 1


def after_byte(text: bytes, at: int, one: int, other: int) -> int:
    """The offset after either byte, or 0 if neither is at `at`. Here and below, a match that has failed stays at 0."""
    return at + 1 if 0 < at < len(text) and (text[at] == one or text[at] == other) else 0


def after_digits(text: bytes, at: int, least: int, most: int) -> int:
    end = at
    while end < len(text) and end - at < most and _ZERO <= text[end] <= _NINE:
        end += 1
    return end if at and end - at >= least else 0


def after_stamp(text: bytes, at: int) -> int:
    """The forms are those of STAMP in events/fields.py."""
    at = after_digits(text, after_byte(text, after_digits(text, at, 1, 4), _SLASH, _MINUS), 1, 2)
    at = after_digits(text, after_byte(text, at, _SLASH, _MINUS), 1, 4) or at
    at = after_digits(text, after_byte(text, at, _BLANK, _T), 1, 2)
    at = after_digits(text, after_byte(text, at, _COLON, _COLON), 2, 2)
    at = after_digits(text, after_byte(text, at, _COLON, _COLON), 2, 2)
    at = after_digits(text, after_byte(text, at, _POINT, _POINT), 1, 9) or at
    zone = after_digits(text, after_byte(text, at, _PLUS, _MINUS), 2, 2)
    zone = after_digits(text, after_byte(text, zone, _COLON, _COLON) or zone, 2, 2)
    return zone or after_byte(text, at, _Z, _Z) or at


def value_of(text: bytes, start: int, end: int) -> int:
    value = 0
    for at in range(start, end):
        value = value * 10 + text[at] - _ZERO
    return value


def read_headers(text: bytes, offsets: Numbers, headers: Numbers) -> None:
    """Read "005 (012.000.000) 2026-01-31 12:00:00" at the start of each event. Events end with a newline.

    The six rows of `headers` get the event's number, its three ids, and where its stamp starts and ends. That end is 0
    if the event has no header.
    """
    for event in range(len(offsets) - 1):
        start = offsets[event]
        at = after_digits(text, start + 1, 2, 2) if start < offsets[event + 1] and _ZERO <= text[start] <= _NINE else 0
        headers[0, event] = value_of(text, start, at)
        at = after_byte(text, after_byte(text, at, _BLANK, _BLANK), _OPEN, _OPEN)
        for row in range(1, 4):
            digits = after_byte(text, at, _MINUS, _MINUS) or at
            end = after_digits(text, digits, 1, 10)
            headers[row, event] = value_of(text, digits, end) if digits == at else -value_of(text, digits, end)
            at = after_byte(text, end, _POINT, _POINT) if row < 3 else after_byte(text, end, _CLOSE, _CLOSE)
        at = after_byte(text, at, _BLANK, _BLANK)
        while after_byte(text, at, _BLANK, _BLANK):
            at += 1
        headers[4, event], headers[5, event] = at, after_stamp(text, at)
