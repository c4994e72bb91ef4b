"""Everything an HTCondor pool did, in one DuckDB file and in Parquet."""

__version__ = "1.2.0"
