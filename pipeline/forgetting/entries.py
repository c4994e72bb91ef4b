"""Replace names in the entries of the lake's manifests, and find them again for files that are still there."""

import copy
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import msgspec

from ..lake.manifest import Manifest
from ..parsers.forgotten.orders import PREFIX, Orders, replacer

# For each list, the fields that hold paths or quote records.
_TEXTS = {
    "streams": ("path", "link_target", "moved_to", "year_set_by"),
    "cursors": ("path", "leads", "unread", "error"),
    "issues": ("path", "reason", "account"),
    "checks": ("source", "error"),
    "resolutions": ("path",),
}


def _texts(manifest: Manifest) -> list[str]:
    values = (
        getattr(own, field) for name, fields in _TEXTS.items() for own in getattr(manifest, name) for field in fields
    )
    lists = (value if isinstance(value, tuple | dict) else [value] for value in values if value)
    return [text for own in lists for text in own if isinstance(text, str)]


def _edited(value: Any, edit: Callable[[str], str]) -> Any:
    if isinstance(value, tuple):
        return tuple(map(edit, value))
    if isinstance(value, dict):
        return {edit(path): own for path, own in value.items()}
    return edit(value) if isinstance(value, str) else value


def _edit(manifest: Manifest, edit: Callable[[str], str]) -> None:
    for name, fields in _TEXTS.items():
        for entry in getattr(manifest, name):
            for field in fields:
                setattr(entry, field, _edited(getattr(entry, field), edit))


def copy_of(manifest: Manifest) -> Manifest:
    return msgspec.structs.replace(manifest, **{name: list(map(copy.copy, getattr(manifest, name))) for name in _TEXTS})


def replace_names(manifest: Manifest, orders: Orders) -> None:
    """The entries are changed in place."""
    if names := orders.names_in(_texts(manifest)):
        _edit(manifest, orders.replacer(names))


def with_names(state: Manifest, orders: Orders, sources: Iterable[str]) -> Manifest:
    """A copy of the state, for a harvest's memory only, in which files that still exist have their real paths.

    Without it, each of them would seem new every night. A name is recognised in `sources`, or in the listing of the
    folder whose entry has it.
    """
    paths = [text for text in _texts(state) if PREFIX in text] if orders.people else []
    if not paths:
        return state
    listed = list(sources)
    for folder in {os.path.dirname(path.partition(PREFIX)[0]) for path in paths if os.path.isabs(path)}:
        with suppress(OSError):
            listed += os.listdir(folder)
    state = copy_of(state)
    _edit(state, replacer({person.stand_in: name for name, person in orders.names_in(listed).items()}))
    return state
