"""A statement as one HTML page that prints well, with nothing to fetch."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from ...lake import disk
from ...warehouse.connection import Connection, zone_of
from ..formats import Figure
from ..morning.words import whose
from ..page import environment
from ..sections import Section
from . import wording


def write(db: Connection, sections: dict[str, Section], output: Path) -> None:
    [total], templates, zone = sections["total"].rows, environment(), zone_of(db)
    templates.tests["figure"] = lambda value: isinstance(value, Figure)
    page = templates.get_template("statement.html").render(
        sections=sections,
        total=total,
        readers=whose(total["only_owner"], total["only_group"]),
        wording=wording,
        now=datetime.now(ZoneInfo(zone)),
        zone=zone,
    )
    disk.write_whole(output, page.encode())
