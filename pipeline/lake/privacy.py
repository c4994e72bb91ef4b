"""The settings that keep text private. The lake remembers them, so that a forgotten --config exposes nothing."""

import os
import secrets

import msgspec

from ..config import Settings
from ..errors import Failure
from ..parsers.forgotten.orders import Orders
from ..parsers.masks import Masks
from . import disk, migrations
from .store import KEY_FILE, ORDERS_FILE, PRIVACY_FILE, Lake


class Privacy(msgspec.Struct, frozen=True):
    drop: tuple[str, ...] = ()
    pseudonymise: bool = False
    mask: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()

    @property
    def masks(self) -> Masks:
        return Masks(self.drop, self.mask, self.keep)


def remembered(lake: Lake) -> Privacy:
    file = lake.root / PRIVACY_FILE
    try:
        return msgspec.json.decode(file.read_bytes(), type=Privacy)
    except FileNotFoundError:
        return Privacy(pseudonymise=migrations.was_exported_with_pseudonyms(lake.root))
    except ValueError:
        raise Failure(
            f"{file}: damaged; restore it, or write {{}} into it and set attributes.drop and export.pseudonymise again"
        ) from None


def in_force(lake: Lake | None, settings: Settings) -> Privacy:
    """Each privacy setting as the settings file gives it, or else as the lake remembers it."""
    given = {name: getattr(settings.attributes, name) for name in Masks._fields}
    given["pseudonymise"] = settings.export.pseudonymise
    earlier = remembered(lake) if lake else Privacy()
    return msgspec.structs.replace(earlier, **{key: own for key, own in given.items() if own is not None})


def remember(lake: Lake, privacy: Privacy) -> None:
    """Store the privacy settings, and make a key if pseudonyms need one. Does nothing if the lake is read-only."""
    if not os.access(lake.root, os.W_OK):
        return
    if privacy != remembered(lake) or (privacy.pseudonymise and not (lake.root / PRIVACY_FILE).exists()):
        disk.write_whole(lake.root / PRIVACY_FILE, msgspec.json.encode(privacy))
    if privacy.pseudonymise and not (lake.root / KEY_FILE).exists():
        disk.write_whole(lake.root / KEY_FILE, secrets.token_hex(32).encode())


def pseudonym_key(lake: Lake) -> str:
    """Kept in the lake, so that an owner has the same pseudonym in every export."""
    try:
        return (lake.root / KEY_FILE).read_text()
    except (FileNotFoundError, PermissionError) as error:
        raise Failure(
            f"{lake.root / KEY_FILE}: {error.strerror}; pseudonyms need it, so have the lake's owner export with them"
        ) from None


def orders(lake: Lake) -> Orders | None:
    """The standing orders to forget. None if there has never been one."""
    file = lake.root / ORDERS_FILE
    try:
        return msgspec.json.decode(file.read_bytes(), type=Orders)
    except FileNotFoundError:
        return None
    except ValueError:
        raise Failure(f"{file}: damaged; restore it from a backup, or what was forgotten may be read again") from None


def store_orders(lake: Lake, new: Orders) -> None:
    if new != orders(lake):
        disk.write_whole(lake.root / ORDERS_FILE, msgspec.json.encode(new))
