-- One row per jobmanager and stage of a job's life, with percentiles of the time in that stage. It covers the same jobs
-- as delay_medians.
-- public: yes
-- column jobs: Jobs that succeeded and were not replanned, and whose time in this stage is known.
with stages as (
    select
        jobmanager,
        unnest(['submit', 'pending', 'run', 'kickstart', 'total']) as stage,
        unnest([submit_seconds, pending_seconds, run_seconds, kickstart_seconds, total_seconds]) as seconds
    from internal.good_delays
),

spread as (
    select
        jobmanager,
        stage,
        count(*) as jobs,
        median(seconds) as median_seconds,
        quantile_cont(seconds, 0.9) as p90_seconds,
        quantile_cont(seconds, 0.95) as p95_seconds
    from stages
    where seconds is not null
    group by jobmanager, stage
)

select
    *,
    -- The length of the bar in a chart, where 1 is the largest median. If that is over ten times the typical one, scale
    -- to twice the typical one instead, so that the other bars stay visible.
    ratio(
        median_seconds,
        case
            when max(median_seconds) over of_stage > 10 * quantile_disc(median_seconds, 0.5) over of_stage
                then greatest(2 * quantile_disc(median_seconds, 0.5) over of_stage, 1)
            else max(median_seconds) over of_stage
        end
    ) as bar_share
from spread
window of_stage as (partition by stage)
