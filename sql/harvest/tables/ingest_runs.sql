-- One row per harvest. A harvest that found nothing new appears only after a later one has found something.
-- write: append
-- public: yes
-- export: whole
-- column status: done, or partial if a source failed.
-- column started_at: When the harvest began.
-- column ended_at: When it had read everything.
-- column dags: DAG runs read.
select
    batch as run,
    command,
    to_timestamp(started_at) as started_at,
    to_timestamp(ended_at) as ended_at,
    case when failures > 0 then 'partial' else 'done' end as status,
    files,
    ads,
    events,
    dags,
    issues
from staged_harvests
