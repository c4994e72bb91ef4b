-- One row per column in the database in use.
select concat(nullif(schema_name, 'main') || '.', table_name) as relation, column_name
from duckdb_columns()
where database_name = current_database() and not internal
