-- One row per job in changed_jobs that ran once and has one record: its ad in history, or its attempt in a log. Most
-- jobs do. They go straight through lone_attempts, and only the others are merged. That changes no row of the ledger.
-- write: scratch
with records as (
    select
        job,
        source = 'history' and started_at is not null
        and (is_refused or number > 1 or earlier_seconds > 0) is not true as is_whole_story
    from ad_attempts
    union all
    select job, attempt = 1 from log_attempts
)

select job from records
group by job
having count(*) = 1 and bool_and(is_whole_story)
