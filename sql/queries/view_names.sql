-- One row per view in the database in use.
select concat(nullif(schema_name, 'main') || '.', view_name) as relation
from duckdb_views()
where database_name = current_database() and not internal
