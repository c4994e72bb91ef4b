-- Has rows if waiting_jobs can have any, and is much quicker to plan.
select 1 as one from internal.queue_records
union all
select 1 from internal.attempts
where asks_for_the_past()
