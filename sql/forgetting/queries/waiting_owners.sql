-- One row per owner of a wait that `demand` leaves out if an alarm of its time names that owner.
-- column is_due: Whether the wait's job is to be forgotten.
select
    owner,
    global_job_id in (select covered_ids.global_job_id from covered_ids) as is_due,
    min(waiting_from) as from_at
from internal.unserved_waits
where owner is not null
group by all
