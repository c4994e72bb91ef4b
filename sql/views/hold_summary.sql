-- One row per meaning and masked reason among the jobs held now.
select
    queue.hold_code,
    -- Newer schedds use codes that the table lacks; keep those jobs.
    coalesce(hold_codes.meaning, 'code ' || queue.hold_code, 'unspecified') as meaning,
    signature(queue.hold_reason) as signature,
    count(*) as jobs,
    list_sort(list_distinct(list(queue.owner))) as owners,
    max(seconds_between(queue.status_changed_at, queue.snapshot_at)) as longest_seconds,
    max(queue.hold_reason) as example
from queue
left join hold_codes using (hold_code)
where queue.status = 'held'
group by all
