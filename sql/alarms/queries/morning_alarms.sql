-- One row per alarm. These are the rows of the view attention, and the failures of a run that the warehouse cannot know
-- about. They are computed once, and shared by the verdict, the list of alarms and the metrics.
with alarms as (
    -- The rows of all rules in sql/alarms/rules/. Each is run separately, which DuckDB plans faster than their union.
    select * from report.rule_alarms
    union all by name
    select * from source_alarms('report.runs', 'report.sources')
),

of_warehouse as materialized (
    -- If the lake has runs that are not loaded yet, offer no query for a harvest alarm. It would show outdated rows.
    select alarms.* replace (case when not (kind = 'harvest' and last_run.has_unloaded_runs) then query end as query)
    from alarms
    cross join report.last_run
),

faults as (
    select 'run' as subject, concat('The last ', command, ' run failed') as what, error as detail from report.last_run
    where status = 'failed'
    union all
    select
        'run', concat('The last ', command, ' run was done only in part'), coalesce(error, 'A source could not be read')
    from report.last_run
    where
        status = 'partial' and (
            error is not null or not exists (
                select 1 from of_warehouse
                where of_warehouse.kind = 'harvest' and of_warehouse.urgency = 1
            )
        )
    union all
    select 'unpublished', 'The warehouse is behind the lake', 'What the last run read was not published; run it again'
    from report.last_run
    where has_unloaded_news and not is_under_way and status is distinct from 'failed'
    union all
    select 'lake', 'The lake cannot be read', lake_error from report.last_run
    where lake_error is not null and lake_error is distinct from error
    union all
    select 'warehouse', 'There is no warehouse that can be read', warehouse_error from report.last_run
    where warehouse_error is not null
),

every_alarm as (  -- noqa: ST03
    select *, false as is_of_run from of_warehouse
    union all by name
    select *, 1 as urgency, 'harvest' as kind, 'ingest' as topic, 1 as how_many, true as is_of_run from faults
    -- Tonight's run has no bearing on a time that the data have already passed.
    where not asks_for_the_past()
)

select * from with_memory('every_alarm', 'report.said', 'report.silences')
