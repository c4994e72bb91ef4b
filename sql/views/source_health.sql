-- One row per source: a path given to a harvest, a collector or a schedd.
-- column source: A path, or collector:ADDRESS, or schedd:NAME.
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
    from internal.source_checks
    inner join ingest_runs using (run)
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
    and (latest.error is not null or epoch(now()) - epoch(latest.read_at) > state.stale_hours * 3600) as is_stale
from latest
cross join internal.state
