insert into internal.dagman_executions by name
select * exclude (has_rescue, abort_line, stop_line, is_removed, has_failure_list, has_final, is_latest)
from new_executions
