-- The rows of source_health. `checks` and `runs` name tables with the columns of source_checks and ingest_runs. Reports
-- pass tables read from the lake, because the warehouse lacks the runs that failed or found nothing new.
create macro source_health_of(checks, runs, stale_after_hours) as table
    with looks as (
        select
            source_checks.*,
            ingest_runs.ended_at,
            -- What another machine has read counts as a path, since it is expected for as long as its lake is.
            source_checks.source like '/%' or source_checks.as_of is not null as is_path,
            -- A source is expected if the latest run that read sources of its kind included it. So a path that was
            -- given on the command line once, or has been removed from the settings, is not expected.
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
            max(coalesce(as_of, ended_at)) filter (where error is null) as read_at,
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
