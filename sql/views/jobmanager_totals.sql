-- One row: the jobmanager summary added up.
select coalesce(sum(columns(* exclude (jobmanager))), 0)::bigint
from jobmanager_summary
