-- Timeline.
-- layout: own
with story as (
    select
        *,
        what = 'image_size' as is_size,
        count(*) filter (where source = 'log' and not is_size) over (order by happened_at, place, source) as stretch
    from job_story
    where is_chosen_job($job, global_job_id, schedd, cluster_id, proc_id)
),

-- Updates of the job's size that follow one another become one line.
sizes as (
    select
        min(happened_at) as happened_at,
        min(place) as place,
        source,
        what,
        case
            when count(*) = 1 then min(detail)
            else concat(
                count(*), ' updates, until ', strftime(max(happened_at), '%Y-%m-%d %H:%M'),
                '; at most ' || max(try_cast(split_part(detail, ' ', 1) as bigint)) || ' MiB in use'
            )
        end as detail
    from story
    where is_size
    group by stretch, source, what
)

select
    happened_at, source, what, detail,
    row_number() over (order by happened_at desc, place desc nulls first, source desc) as row_rank
from (
    select * from sizes
    union all by name
    select * from story
    where not is_size
) as every_line
order by happened_at, place, source
