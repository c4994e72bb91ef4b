-- The rows of source_health, from tables like source_checks and ingest_runs. A report passes those of the lake, since a
-- run that fails or finds nothing new does not reach the warehouse.
create macro source_health_of(checks, runs, stale_after_hours) as table
    with looks as (
        select
            source_checks.*,
            ingest_runs.ended_at,
            source_checks.source like '/%' as is_path,
            -- A path given by hand once, or since taken out of the settings, is not expected again.
            run = case
                when is_path then max(run) filter (where source_checks.is_configured) over ()
                else max(run) over (partition by is_path)
            end as is_expected
        from query_table(checks) as source_checks
        inner join query_table(runs) as ingest_runs using (run)
    ),

    latest as (
        select
            source,
            max(ended_at) as checked_at,
            max(ended_at) filter (where error is null) as read_at,
            arg_max_null(error, run) as error,
            bool_or(is_expected) is true as is_expected
        from looks
        group by source
    )

    select
        latest.*,
        latest.is_expected
        and (latest.error is not null or epoch(now()) - epoch(latest.read_at) > stale_after_hours * 3600) as is_stale
    from latest
