"""Write docs/dictionary.md and docs/commands.md from the product itself: `make docs`."""

import click

from condorlake.cli import cli
from condorlake.warehouse.schema import sql_files
from tests.databases import warehouse_of
from tests.helpers import ROOT, rows

NOTE = "<!-- Written by `make docs`; edit the source, not this page. -->"


def dictionary():
    with warehouse_of() as db:
        relations = sql_files.public_relations()
        public = sorted(relations)
        lines = ["# Data dictionary", "", NOTE, ""]
        lines += [
            "Times are `TIMESTAMPTZ`, and NULL means unknown. The schema `internal` is not for queries: it may change."
        ]
        lines += ["", ", ".join(f"[{name}](#{name})" for name in public)]
        for name in public:
            lines += [
                "",
                f"## {name}",
                "",
                relations[name].description,
                "",
                "| Column | Type | Meaning |",
                "|---|---|---|",
            ]
            query = "select column_name, data_type, comment from duckdb_columns() where table_name = ? and schema_name = 'main' order by column_index"
            for column, kind, meaning in rows(db, query, name):
                short = kind.replace("TIMESTAMP WITH TIME ZONE", "timestamptz").lower()
                lines.append(f"| `{column}` | {'struct[]' if short.startswith('struct') else short} | {meaning} |")
    lines += ["", "## job_attribute(name)", "", sql_files.by_name()["job_attribute"].description]
    return "\n".join(lines) + "\n"


def commands():
    top = click.Context(cli, info_name="condorlake", terminal_width=100, **cli.context_settings)
    lines = ["# Commands", "", NOTE, "", "```text", cli.get_help(top), "```"]
    for name, command in sorted(cli.commands.items()):
        lines += ["", f"## {name}", "", "```text", command.get_help(click.Context(command, top, name)), "```"]
    return "\n".join(lines) + "\n"


PAGES = {"dictionary.md": dictionary, "commands.md": commands}

if __name__ == "__main__":
    for page, make in PAGES.items():
        (ROOT / "docs" / page).write_text(make())
