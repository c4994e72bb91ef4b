-- One row per job, finished or still queued, that has run in a slot or is held now. See with_batch for the columns that
-- give its batch and the resources that it needed.
with queued as ( -- noqa: ST03
    select
        owner, accounting_group, batch_name, executable, universe, request_cpus, request_memory_mb, memory_usage_mb,
        is_memory_request_derived, hold_code, hold_reason, false as is_success, false as is_killed,
        status = 'held' as is_held, true as is_queued,
        null::double as wall_seconds, null::double as last_seconds
    from internal.counted_queue
    where started_at is not null or status = 'held'
)

select * from internal.ended_batch_jobs
union all by name
select * from with_batch('queued')
