-- One row: the jobmanager summary added up.
-- public: yes
select coalesce(sum(columns(* exclude (jobmanager))), 0)::bigint
from internal.jobmanager_summary
