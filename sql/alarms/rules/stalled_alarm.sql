-- One row if the pool has stalled. That is when jobs are waiting, none is running, and none has started or ended for
-- alerts.stalled_hours. Jobs that are deferred, or that no slot would match, do not count as waiting.
-- needs: possible_waits
with waiting as materialized (
    select
        count(*) as jobs,
        max(idle_seconds) as longest_seconds,
        max(seen_at) as seen_at,
        min(seen_at - to_seconds(idle_seconds)) as since,
        whom_of(owner, acct_user, acct_group, schedd, null) as whom
    from internal.waiting_jobs
    having jobs > 0 and not exists (select 1 from internal.running_jobs)
),

-- This is empty on a normal morning, which spares DuckDB from reading all attempts and jobs below.
suspected as materialized (
    select last_night.now_at from internal.last_night
    cross join waiting
),

moves as (
    select started_at as moved_at from internal.attempts
    where holds_a_slot(universe)
    union all
    select ended_at from internal.attempts
    where holds_a_slot(universe)
    union all
    -- A history file may lack its jobs' start times, and such jobs have no row in attempts.
    select ended_at from internal.job_records
    where status = 'completed' and holds_a_slot(universe)
),

quiet as (
    select max(moves.moved_at) as since from moves
    inner join suspected on moves.moved_at <= suspected.now_at
)

select
    1 as urgency,
    'queue' as topic,
    'stalled' as kind,
    'pool' as subject,
    waiting.jobs as how_many,
    1 as size,
    greatest(quiet.since, waiting.since) as began_at,
    waiting.whom,
    'Jobs wait and none runs' as what,
    concat(
        waiting.jobs, ' idle; ',
        coalesce(
            'no job has started or ended for ' || duration_text(seconds_between(quiet.since, waiting.seen_at)),
            'no job is known to have run, and one has waited ' || duration_text(waiting.longest_seconds)
        )
    ) as detail,
    'select * from waiting_jobs' as query
from waiting
cross join quiet
cross join internal.thresholds
where
    case
        when quiet.since is null then waiting.longest_seconds
        else seconds_between(quiet.since, waiting.seen_at)
    end >= thresholds.stalled_hours * 3600
    -- Allow the first jobs after a quiet period up to ten minutes to be matched.
    and (waiting.longest_seconds < least(600, thresholds.stalled_hours * 3600)) is not true
