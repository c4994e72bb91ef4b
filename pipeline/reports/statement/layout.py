"""The terminal layout of `condorlake statement`."""

from itertools import dropwhile

from ..morning.words import whose
from ..sections import Section
from ..terminal import Page, bar
from . import wording


def statement(page: Page, sections: dict[str, Section]) -> None:
    [total], months = sections["total"].rows, sections["months"]
    readers = whose(total["only_owner"], total["only_group"])
    page.heading(wording.title(total, readers))
    if total["core_hours"]:
        page.say(", ".join(f"{figure} {words}" for words, figure in wording.headline(total).items()) + ".")
        page.say(" ".join(wording.comparisons(total, not readers)))
    else:
        page.say(wording.no_hours(months, readers))
    for section in (sections["basis"], sections["limits"]):
        if section.rows:
            page.heading(section.title)
        for row in section.rows:
            page.say(row["sentence"], 2, "red" if row.get("is_warning") else "")
    for table in wording.tables(sections):
        page.heading(table.section.title)
        rows = [*table.rows, table.total] if table.total else table.rows
        page.wide_table(table.headers, rows, 1, table.split or len(table.headers), has_total=bool(table.total))
        page.cut(table.section)
        for note in table.notes:
            page.say(note, style="dim")
    if most := max(row["core_hours"] or 0 for row in months.rows):
        page.heading(months.title)
        rows = [
            [
                f"{row['month']:%b %Y}", wording.amount(row["core_hours"]), wording.amount(row["gpu_hours"]),
                bar((row["core_hours"] or 0) / most, "#" if row["is_whole"] else ".") + " " + wording.coverage(row),
            ]
            for row in dropwhile(lambda own: own["core_hours"] is None, reversed(months.rows))
        ]  # fmt: skip
        page.table(["month", "core h", "GPU h", ""], rows)
        page.cut(months)
