"""The results of file transfer plugins, which epoch history lists in its INPUT and OUTPUT records."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa

from ..text import decode
from . import bracketed
from .columns import Ads

LISTS = {"inputpluginresultlist": "input", "outputpluginresultlist": "output"}

_DIRECTIONS = {"download": "input", "upload": "output"}
_RESULT = pa.struct(
    [(name, pa.string()) for name in ("direction", "protocol", "endpoint", "url", "error")]
    + [("bytes", pa.int64()), ("seconds", pa.float64()), ("is_success", pa.bool_())]
    + [("started_at", pa.timestamp("s", "UTC"))]
)


def _number(written: Any) -> float | None:
    with suppress(TypeError, ValueError):
        if 0 <= (number := float(written)) < 2**62:
            return number
    return None


def _endpoint(result: dict[str, Any], url: str) -> str | None:
    """A federation's URL, such as osdf:///ospool/..., names no host; its first folder says whose data it is."""
    if host := result.get("transferhostname"):
        return str(host)
    with suppress(ValueError):
        parts = urlsplit(url)
        return parts.netloc.rpartition("@")[2] or parts.path.strip("/").partition("/")[0] or None
    return None


def _result(text: str, direction: str) -> dict[str, Any]:
    result = {name.lower(): value for name, value in bracketed.read(text).items()}
    url, start, end = (
        result.get("transferurl", ""),
        *(_number(result.get(f"transfer{x}time")) for x in ("start", "end")),
    )
    size = _number(result.get("transfertotalbytes", result.get("transferfilebytes")))
    return {
        # A failed input is repeated in the OUTPUT record, so TransferType counts for more than the list it is in.
        "direction": _DIRECTIONS.get(result.get("transfertype", "").lower(), direction),
        "protocol": (result.get("transferprotocol") or url.partition(":")[0]).lower() or None,
        "endpoint": _endpoint(result, url),
        "url": url or None,
        "error": result.get("transfererror") or None,
        "bytes": None if size is None else int(size),
        "seconds": end - start if start and end and end >= start else None,
        "is_success": {"true": True, "false": False}.get(result.get("transfersuccess", "").lower()),
        "started_at": int(start) if start and start < 1e11 else None,
    }


def results(ads: Ads) -> pa.Array:
    """For each ad, the results in its lists."""
    rows: list[list[dict[str, Any]]] = [[] for _ in range(ads.count)]
    for name, direction in LISTS.items():
        for row, written in zip(rows, ads.written(name).to_pylist(), strict=True):
            data = (written or "").encode()
            row += (_result(decode(data[span]), direction) for span in bracketed.spans(data))
    return pa.array(rows, pa.list_(_RESULT))
