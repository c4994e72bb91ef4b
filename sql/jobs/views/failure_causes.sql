-- One row per cause of failure among failed jobs. DAGMan's own jobs are counted in separate rows.
-- public: yes
-- column jobs: Jobs that failed this way.
select
    is_dagman,
    failure,
    exit_code,
    exit_signal,
    signature(reason) as signature,
    count(*) as jobs,
    list_sort(list_distinct(list(owner))) as owners,
    max(ended_at) as last_seen_at
from internal.failed_jobs
group by all
