"""The DuckDB file, derived from the lake alone."""
