-- The description of a public view, or of an operator's own.
select max(comment) as description
from duckdb_views()
where database_name = current_database() and schema_name = 'main' and view_name = $relation
