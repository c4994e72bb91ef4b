"""Decide each stream's "clock": the time zone and first year that apply to time stamps which state none."""

import msgspec
import xxhash

from ..config import Settings, Source
from ..lake.manifest import Stream
from ..parsers import rotations

BY_DAGMAN = "dagman.out"  # as Stream.year_set_by


def _covers(source: Source, path: str) -> bool:
    return path == source.path or path.startswith(source.path + "/") or rotations.is_named_after(source.path, path)


def _sources_of(stream: Stream, settings: Settings) -> list[Source]:
    """The configured sources that cover the stream's file, innermost last."""
    paths = {stream.path, stream.link_target or stream.path}
    covering = (source for source in settings.sources if any(_covers(source, path) for path in paths))
    return sorted(covering, key=lambda source: len(source.path))


def _may_clear_year(stream: Stream, settings: Settings, sources: list[Source]) -> bool:
    """Clear a stored year only if these settings cover this file.

    Old logs are often read once, with a settings file that gives their year. The nightly settings give none, and must
    not move those logs to the present year.
    """
    if not settings.file or stream.year_set_by == BY_DAGMAN:
        return False
    was_general = stream.year_set_by is None or stream.year_set_by.startswith("settings:")
    is_about_any_file = not (settings.sources or settings.pool)
    return bool(sources) or stream.year_set_by == f"settings:{settings.file}" or (was_general and is_about_any_file)


def as_set(stream: Stream, settings: Settings, zone_given: str | None = None) -> Stream:
    """The stream with the zone and year that the settings give it; the same object if they change nothing.

    `zone_given` is from --timezone. It stays in force until the settings give the file a different zone than before.
    A stream from another lake keeps the zone and year that it has there.
    """
    if stream.origin:
        return stream
    sources = _sources_of(stream, settings)
    zone = next((source.timezone for source in reversed(sources) if source.timezone), settings.timezone)
    with_year = next((source for source in reversed(sources) if source.year), None)
    changes: dict[str, object] = {}
    if zone_given or (zone and zone != stream.configured_timezone):
        changes |= {"timezone": zone_given or zone, "configured_timezone": zone}
    if year := (with_year.year if with_year else settings.year):
        if year != stream.year:
            changes |= {
                "year": year,
                "year_set_by": f"source:{with_year.path}" if with_year else f"settings:{settings.file}",
            }
    elif stream.year and _may_clear_year(stream, settings, sources):
        changes |= {"year": None, "year_set_by": None}
    return msgspec.structs.replace(stream, **changes) if changes else stream


def digest(settings: Settings) -> str:
    """Of all that `as_set` reads. While it stays the same, the streams of earlier nights need not be looked at."""
    read = settings.timezone, settings.year, settings.file, settings.sources, bool(settings.pool)
    return xxhash.xxh3_64_hexdigest(repr(read).encode())


def corrected(streams: list[Stream], settings: Settings) -> list[Stream]:
    """The streams whose zone or year the settings change, with that change, ready to be committed again."""
    pairs = ((stream, as_set(stream, settings)) for stream in streams)
    return [msgspec.structs.replace(new, batch=0) for old, new in pairs if new is not old]


def moves_a_clock(earlier: list[Stream], later: list[Stream]) -> bool:
    """Whether `later` changes the zone or year of a stream in `earlier`, so that times already loaded are wrong."""
    clocks = {stream.id: (stream.timezone, stream.year) for stream in earlier} if later else {}
    return any(clocks.get(stream.id) not in (None, (stream.timezone, stream.year)) for stream in later)
