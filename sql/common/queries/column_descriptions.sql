-- One row per column of a public view, or of an operator's own.
select column_name, data_type, comment
from duckdb_columns()
where database_name = current_database() and schema_name = 'main' and table_name = $relation
order by column_index
