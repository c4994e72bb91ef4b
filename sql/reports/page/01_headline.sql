-- The queue now, and the last 24 hours of history.
with last_day as (
    select * from counted_jobs
    where
        not is_dagman and ended_at > (
            select max(latest.ended_at) - interval 24 hour from jobs as latest
            where in_scope(latest.ended_at, latest.schedd, latest.owner, latest.dag_path)
        )
)

select
    count(*) filter (where status = 'running') as running,
    count(*) filter (where status = 'idle') as pending,
    count(*) filter (where status = 'held') as held,
    (select count(*) from last_day) as finished,
    (
        select count(*) from last_day
        where exit_code is distinct from 0
    ) as of_those_failed
from queue
