"""A statement's sections as the words and tables that the terminal and the page both show."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from ..formats import Figure, duration
from ..sections import Row, Section

_ITEMS = {"core_hours": "core-hours", "gpu_hours": "GPU-hours", "memory_gib_hours": "GiB-hours"}
_NO_GROUP = "(no group)"
# For each section of use: its column of labels, that column's heading, and what stands for no label.
_USE = {
    "groups": ("acct_group", "group", _NO_GROUP),
    "users": ("acct_user", "user", "(unknown)"),
    "projects": ("project", "project", "(no project)"),
}


@dataclass(frozen=True)
class Table:
    section: Section
    headers: list[str]
    rows: list[list[str]]
    total: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    split: int | None = None  # the column with which a second table begins, if a terminal is too narrow for one


def amount(value: float | None) -> Figure:
    """Hours or cores. Little is not shown as none."""
    if value is None:
        return Figure("-")
    return Figure("<0.1" if 0 < value < 0.05 else f"{value:,.0f}" if value >= 100 or not value else f"{value:.1f}")


def money(value: Decimal | None) -> Figure:
    return Figure("no rate" if value is None else f"{value:,.2f}")


def _percent(value: float | None, sign: str = "") -> Figure:
    return Figure("-" if value is None else f"{value:{sign}z.0%}")


def _price(value: Decimal | None) -> Figure:
    """With all its decimals, and at least two."""
    return Figure("no rate" if value is None else f"{value:,.{max(2, len(f'{value:f}'.rstrip('0').split('.')[1]))}f}")


def title(total: Row, whose: str) -> str:
    days = f"{total['days_covered']} of {total['days_in_month']} days"
    part = (
        "" if total["is_whole"] else f", {days} only" if total["days_covered"] < total["days_in_month"] else ", in part"
    )
    return f"Statement for {whose or 'the whole pool'}: {total['month']:%B %Y}{part}"


def headline(total: Row) -> dict[str, Figure]:
    """The month's main figures, by what they count."""
    found = {"jobs ended": Figure(f"{total['jobs'] or 0:,}")}
    found |= {words: amount(total[name]) for name, words in _ITEMS.items() if total[name]}
    if total["cost"] is not None:
        found[f"{total['currency'] or ''} in charges".strip()] = money(total["cost"])
    return found


def no_hours(months: Section, whose: str) -> str:
    """For a month without hours. A misspelt name looks just the same."""
    is_unknown = whose and not any(row["core_hours"] for row in months.rows)
    return "No hours are on record for this month." + " Nor are any in the months before, so check the name." * bool(
        is_unknown
    )


def comparisons(total: Row, is_of_pool: bool) -> list[str]:
    """With the whole pool, and with the month before."""
    said = []
    if not is_of_pool and total["core_share"] is not None:
        gpus = ""
        if total["gpu_hours"]:
            gpus = f", and {total['gpu_share']:.1%} of its {amount(total['pool_gpu_hours'])} GPU-hours"
        cores = amount(total["pool_core_hours"])
        said.append(f"That is {total['core_share']:.1%} of the pool's {cores} recorded core-hours{gpus}.")
    if total["change_rate"] is not None:
        before = amount(total["previous_core_hours"])
        verb = "rose" if total["change_rate"] >= 0 else "fell"
        said.append(f"Core-hours {verb} by {abs(total['change_rate']):.1%}, from {before} in the month before.")
    elif total["is_comparable"]:
        said.append("There were no core-hours in the month before.")
    else:
        said.append("No change from the month before is given, since the records do not cover both months whole.")
    return said


def _charges(section: Section, total: Row) -> Table:
    def item(row: Row) -> str:
        model = f", {row['gpu_model'] or 'model unknown'}" * (row["item"] == "gpu_hours")
        return _ITEMS[row["item"]] + model

    def days(row: Row) -> str:
        return "-".join(dict.fromkeys(str(row[end].day) for end in ("first_day", "last_day")))

    rows = [
        [
            row["acct_group"] or _NO_GROUP, item(row), days(row), Figure(f"{row['hours']:,.2f}"), _price(row["price"]),
            money(row["cost"]),
        ]
        for row in section.rows
    ]  # fmt: skip
    headers = ["group", "item", "days", "hours", "price", total["currency"] or "amount"]
    note = "Each amount is the unrounded hours times the price, rounded to two decimals."
    last = ["total", "", "", Figure(""), Figure(""), money(total["cost"])]
    return Table(section, headers, rows, last, [note])


def _use(section: Section, total: Row) -> Table:
    column, heading, no_label = _USE[section.name]

    def figures(row: Row) -> dict[str, Figure]:
        found = {"jobs": Figure(f"{row['jobs']:,}"), "core h": amount(row["core_hours"])}
        found |= {"GPU h": amount(row["gpu_hours"])} if total["gpu_hours"] else {}
        found |= {"GiB h": amount(row["memory_gib_hours"]), "efficiency": _percent(row["efficiency"])}
        found |= {"lost h": amount(row["lost_core_hours"])}
        found |= {"change": _percent(row["change_rate"], "+")} if total["is_comparable"] else {}
        mark = "*" * bool(row["unpriced_core_hours"] and row["cost"] is not None)
        cost = Figure(mark + money(row["cost"] if row["core_hours"] else Decimal(0)))
        return found | ({total["currency"] or "cost": cost} if total["has_rates"] else {})

    rows = [[row[column] or no_label, *figures(row).values()] for row in section.rows]
    last = ["total", *figures(total).values()]
    notes = ["* Some of these hours have no rate."] * any(row[-1].startswith("*") for row in (*rows, last))
    if section.name == "groups":
        notes.append(
            "Jobs, efficiency and lost hours are of the jobs that ran and then ended in this month, with all of their"
            " hours. Efficiency is the share of the measured core-hours that kept a core busy in a job that succeeded."
            " Lost core-hours went to attempts that were evicted, failed or were removed."
        )
    return Table(
        section, [heading, *figures(total)], rows, last, notes, split=list(figures(total)).index("efficiency") + 1
    )


def _gpu_models(section: Section) -> Table:
    rows = [[row["gpu_model"] or "(unknown)", amount(row["gpu_hours"])] for row in section.rows]
    return Table(section, ["model", "GPU h"], rows)


def _waits(section: Section, heading: str, notes: list[str]) -> Table:
    rows = [
        [
            row["label"] or _NO_GROUP, Figure(f"{row['starts']:,}"), duration(row["median_seconds"]),
            duration(row["p90_seconds"]),
        ]
        for row in section.rows
    ]  # fmt: skip
    headers = [heading, "starts", "half within", "nine in ten within"]
    return Table(section, headers, rows, notes=notes)


def _quotas(section: Section) -> Table:
    rows = [
        [
            row["acct_group"], f"{row['first_day'].day}-{row['last_day'].day}", amount(row["quota"]),
            amount(row["used_cores"]), _percent(row["of_quota_share"]), amount(row["waiting_cores"]),
        ]
        for row in section.rows
    ]  # fmt: skip
    note = (
        "Averages from the month's first sample of the quotas to its last, with subgroups included. A quota counts"
        " cores, unless the pool weighs its slots in another way."
    )
    headers = ["group", "days", "quota", "cores in use", "of quota", "cores waited for"]
    return Table(section, headers, rows, notes=[note])


def tables(sections: Mapping[str, Section]) -> list[Table]:
    """Those that have something to say."""
    [total] = sections["total"].rows
    has_projects = sections["projects"].is_cut or any(row["project"] for row in sections["projects"].rows)
    waits = "Time on hold or deferred is left out, and so is a wait whose beginning is not on record."
    found = [
        _charges(sections["charges"], total),
        *(_use(sections[name], total) for name in _USE if sections[name].rows and (name != "projects" or has_projects)),
        _gpu_models(sections["gpu_models"]),
        _waits(sections["group_waits"], "group", [waits]),
        _waits(sections["size_waits"], "size", []),
        _quotas(sections["quotas"]),
    ]
    return [table for table in found if table.rows]


def coverage(month: Row) -> str:
    """For a row of the section `months`. Empty if the month is whole."""
    if month["is_whole"] or month["core_hours"] is None:
        return "" if month["is_whole"] else "no records"
    is_short = month["days_covered"] < month["days_in_month"]
    return f"{month['days_covered']} of {month['days_in_month']} days" if is_short else "in part"
