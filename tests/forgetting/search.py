"""Search every byte of a data folder, and the decoded content of each file that is packed."""

import re

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq


def _decoded(file):
    if file.suffix == ".parquet":
        table = pq.read_table(file)
        yield repr((table.to_pylist(), table.schema.metadata)).encode()
    elif file.suffix == ".zst":
        yield pa.input_stream(str(file), "zstd").read()
    elif file.read_bytes()[8:12] == b"DUCK":
        with duckdb.connect() as db:
            db.execute(f"attach '{file}' as found (read_only)")
            tables = db.sql("select schema_name, table_name from duckdb_tables() where database_name = 'found'")
            for schema, table in tables.fetchall():
                yield repr(db.sql(f"select t::varchar from found.{schema}.{table} t").fetchall()).encode()
            for listing in ("duckdb_views()", "duckdb_functions()"):
                yield repr(db.sql(f"from {listing} where database_name = 'found'").fetchall()).encode()


def files_with(data, pattern):
    """The paths, relative to the data folder, of the files whose name or content has this pattern of bytes."""
    search = re.compile(pattern).search
    return sorted(
        str(file.relative_to(data))
        for file in data.rglob("*")
        if search(bytes(file.relative_to(data)))
        or (file.is_file() and any(map(search, (file.read_bytes(), *_decoded(file)))))
    )
