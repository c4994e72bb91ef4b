-- Idle jobs that no known slot can run, of which their owner has not been told.
-- layout: own
with candidates as ( -- noqa: ST03
    select *, 'unmatchable' as topic, 'fix_requirements' as remedy, known_at as news_at
    from internal.unmatchable_batches
)

select * from untold('candidates', 'notice_records')
order by jobs desc, cluster_id asc, proc_id asc
