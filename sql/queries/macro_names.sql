-- One row per macro in the database in use.
select distinct function_name from duckdb_functions()
where database_name = current_database() and not internal
