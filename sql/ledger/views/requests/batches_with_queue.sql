-- The rows of daily_batches, and one row per queued job that has run in a slot or is held now. A queued job's row only
-- warns against cutting a request, so its day, its count of jobs and its hours are NULL.
with queued as ( -- noqa: ST03
    select
        owner, batch_name, executable, universe, request_memory_mb, memory_usage_mb, hold_code, hold_reason,
        false as is_success, false as is_killed, status = 'held' as is_held,
        null::double as wall_seconds, null::double as last_seconds
    from internal.counted_queue
    where started_at is not null or status = 'held'
)

select * from internal.daily_batches
union all by name
select owner, batch, needed_memory_mb, is_held_for_cores from with_batch('queued')
