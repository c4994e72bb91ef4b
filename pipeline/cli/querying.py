"""`sql` and `status`."""

import itertools
import re
import sys
from pathlib import Path

import click

from ..errors import Failure, UsageError
from ..reports import formats
from . import options, reporting
from .options import command, complain

_TABLE_ROWS = 1000
# These set nothing but this connection's own view of the data.
_HARMLESS_SET = re.compile(r"(?is)\s*(?:--[^\n]*\s+)*(?:re)?set\s+(?:variable\s|schema\b|time\s*zone\b)")
_FLAG = re.compile(r"--?[A-Za-z][\w-]*(=\S*)?")
_EXPLAIN = re.compile(r"(?is)\s*explain\s+(?:analy[sz]e\s+)?(?:select|from|with\b(?!.*\b(?:copy|attach)\b))")


@command(click.argument("query"), options.output_format)
def sql(query: str, form: str, data: Path, config: Path | None) -> None:
    """Query the warehouse. It cannot be changed from here.

    QUERY may be - for standard input, and may begin with SET VARIABLE statements. Tables are
    rounded for reading; CSV and JSON are exact.

    \b
    Example: condorlake sql "select owner, count(*) from jobs group by all"
    """
    if _FLAG.fullmatch(query):
        raise click.NoSuchOption(query)
    if config:
        options.settings_from(config)
    import duckdb

    from ..warehouse.connection import open_read_only

    with open_read_only(data) as db:
        try:
            statements = db.extract_statements(sys.stdin.read() if query == "-" else query)
            if not statements:
                raise UsageError("the query is empty")
            for statement in statements:
                # CREATE can only make temporary things here, and PIVOT needs it.
                is_read = statement.type in (duckdb.StatementType.SELECT, duckdb.StatementType.CREATE)
                if not (is_read or _HARMLESS_SET.match(statement.query) or _EXPLAIN.match(statement.query)):
                    raise UsageError("sql only reads; save results with --format csv or `condorlake export`")
            for statement in statements:
                db.execute(statement)
            columns = [column[0] for column in db.description]
            rows = itertools.chain.from_iterable(iter(lambda: db.fetchmany(2048), []))
            if form != "table":
                (formats.write_csv if form == "csv" else formats.write_json)(columns, rows)
                return
            shown = list(itertools.islice(rows, _TABLE_ROWS + 1))
        except duckdb.Error as error:
            is_mistake = isinstance(error, duckdb.ProgrammingError | duckdb.BinderException)
            raise (UsageError if is_mistake else Failure)(str(error).partition("\n\nLINE")[0]) from None
    from ..reports.terminal import Page

    Page(piped_width=10_000).result(columns, shown[:_TABLE_ROWS])
    if len(shown) > _TABLE_ROWS:
        complain(f"only the first {_TABLE_ROWS} rows are shown; --format csv gives all", "warning")


# A query may open with a comment, whose dashes are not those of a flag.
sql.context_settings["ignore_unknown_options"] = True


@command(reporting.layout_options, click.option("--verify", is_flag=True, help="Also check every lake file's digest."))
def status(verify: bool, data: Path, config: Path | None, form: str, section: str | None, limit: int | None) -> int:
    """Show sources, runs and gaps. Exits 1 if a source is stale or data is damaged.

    \b
    Example: condorlake status --format json
    """
    from ..reports import health

    found = health.examine(data, options.settings_from(config), reporting.most_rows(form, limit, 20), verify)
    reporting.show("status", found.sections, form, section)
    for problem in found.problems:
        complain(problem)
    return Failure.exit_status if found.problems else 0
