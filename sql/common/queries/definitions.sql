-- One row per table, view and macro in the database in use.
select 'table' as kind, schema_name, table_name as name from duckdb_tables()
where database_name = current_database()
union all
select 'view', schema_name, view_name from duckdb_views()
where database_name = current_database() and not internal
union
select case when function_type = 'macro' then 'macro' else 'macro table' end, schema_name, function_name
from duckdb_functions()
where database_name = current_database() and not internal
