-- Adds the sizes and times that a hold or removal reason states to the output of with_story, which `with_past` names,
-- and settles what each job asked for and used.
create macro with_figures(with_past) as table
    with stated as (
        select
            *,
            -- Use a size only if it has a unit, and the reason names memory or disk but not both.
            reason ilike '%memory%' and reason not ilike '%disk%' as is_of_memory,
            reason ilike '%disk%' and reason not ilike '%memory%' as is_of_disk,
            regexp_extract(reason, '(?i)\b(?:usage|used|using)(?: of| was| is)?[ :(=]+([\d.]+ ?[kmgt]\w+)', 1)
                as stated_use,
            regexp_extract(
                reason, '(?i)(?:limit|request\w*|allocated)(?: of| was| memory| disk)?[ :(=]+([\d.]+ ?[kmgt]\w+)', 1
            ) as stated_limit,
            regexp_extract(
                lower(reason), '\b(\d{1,7}(?:\.\d+)?)[ -]?(d|days?|h|hrs?|hours?|min\w*|s|sec\w*)\b', ['n', 'unit']
            ) as stated_time
        from query_table(with_past)
    ),

    converted as (
        select
            * exclude (stated_use, stated_limit, stated_time),
            size_kb(stated_use, 'k') / 1024 as stated_use_mb,
            size_kb(stated_limit, 'k') / 1024 as stated_limit_mb,
            size_kb(written_memory, 'm') / 1024 as written_memory_mb,
            size_kb(written_disk, 'k') / 1024 as written_disk_mb,
            try_cast(stated_time['n'] as double)
            * case left(stated_time['unit'], 1) when 'd' then 86400 when 'h' then 3600 when 'm' then 60 else 1 end
                as stated_seconds,
            time_value * case
                when time_attribute like '%Hours' then 3600
                when time_attribute like '%Mins' then 60
                -- Sites differ on the unit of MaxWallTime.
                when time_attribute = 'MaxWallTime' and last_run_seconds > 50 * time_value then 60
                else 1
            end as requested_seconds
        from stated
    )

    select
        * exclude (
            measured_memory_mb, measured_disk_mb, requested_memory_mb, requested_disk_mb, stated_use_mb,
            stated_limit_mb, is_of_memory, is_of_disk, last_run_seconds
        ),
        coalesce(case when is_of_memory then nullif(stated_use_mb, 0) end, measured_memory_mb) as used_memory_mb,
        coalesce(case when is_of_disk then stated_use_mb end, measured_disk_mb) as used_disk_mb,
        greatest(requested_memory_mb, case when is_of_memory then stated_limit_mb end) as recorded_memory_mb,
        greatest(requested_disk_mb, case when is_of_disk then stated_limit_mb end) as recorded_disk_mb,
        -- Prefer the recorded request, because the owner may have edited the submit file since the job ran.
        nullif(greatest(coalesce(recorded_memory_mb, written_memory_mb), 0), 0) as asked_memory_mb,
        nullif(greatest(coalesce(recorded_disk_mb, written_disk_mb), 0), 0) as asked_disk_mb,
        stated_seconds >= 60 and is_just_past(last_run_seconds, stated_seconds) as ran_its_stated_time,
        was_running and is_just_past(last_run_seconds, requested_seconds) as ran_its_requested_time,
        -- A job may be evicted at its limit, and held only later.
        case when was_running or ran_its_stated_time then last_run_seconds end as ran_seconds
    from converted
