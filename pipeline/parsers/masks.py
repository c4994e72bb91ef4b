"""What the settings add to the masks that always apply."""

from typing import NamedTuple


class Masks(NamedTuple):
    drop: tuple[str, ...] = ()  # attributes that are never stored
    mask: tuple[str, ...] = ()  # further names whose values are secrets
    keep: tuple[str, ...] = ()  # names whose values are not secrets, whatever they look like
