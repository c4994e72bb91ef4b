"""What forgetting must leave as it is."""

from tests.helpers import contents

TOTALS = [
    "(select day, schedd, acct_group, project, site, gpu_model, sum(columns('_hours$')) from usage_daily group by all)",
    "(select day, acct_group, sum(cost) from charges group by all)",
    "(select accounting_group, site, count(*), sum(columns('_hours$')) from job_waste group by all)",
    "(select * exclude (owner, acct_user, dag_path, core_file, executable, workflow, reason) from job_attempts)",
    "(select global_job_id, status, exit_code, ended_at, wall_seconds, request_memory_mb, memory_usage_mb, acct_group,"
    " is_memory_request_derived, is_dagman from jobs)",
]


def totals(data, with_demand=True):
    return contents(data, TOTALS + ["demand"] * with_demand, rounded=True)
