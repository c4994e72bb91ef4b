-- One row per table in the database in use.
select concat(nullif(schema_name, 'main') || '.', table_name) as relation
from duckdb_tables()
where database_name = current_database()
