-- One row per schedd that has left its pool. Every collector that once listed it has since answered without it, or is
-- no longer asked.
-- write: replace all
with answers as (
    select path, max(modified_at) as answered_at from internal.streams
    where form = 'schedds'
    group by path
)

select schedd_records.schedd, max(coalesce(dropped_collectors.dropped_at, answers.answered_at)) as left_at
from internal.schedd_records
inner join answers using (path)
left join internal.dropped_collectors using (path)
group by schedd_records.schedd
having bool_and(dropped_collectors.path is not null or schedd_records.seen_at < answers.answered_at)
