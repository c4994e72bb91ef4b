-- One row per hold code and reason among the jobs held now. Paths, ids and numbers in the reason are masked, so that
-- similar reasons share a row.
-- public: yes
-- column is_intended: Whether the hold is a normal step: by a user, submitted on hold, or spooling input.
-- column jobs: Jobs held for this reason.
select
    queue.hold_code,
    -- Newer schedds use codes that the table lacks; keep those jobs.
    coalesce(hold_codes.meaning, 'code ' || queue.hold_code, 'unspecified') as meaning,
    signature(queue.hold_reason) as signature,
    count(*) as jobs,
    list_sort(list_distinct(list(queue.owner))) as owners,
    max(seconds_between(queue.status_changed_at, queue.snapshot_at)) as longest_seconds,
    max(queue.hold_reason) as example,
    is_intended_hold(queue.hold_code) as is_intended
from internal.counted_queue as queue
left join internal.hold_codes using (hold_code)
where queue.status = 'held'
group by all
