-- One row per slot to match idle jobs against, with the place of its ad in the lake. Slots come from each machine's
-- latest snapshot, unless that is over a day older than the newest snapshot of any machine.
-- write: view
with latest as (
    select * from internal.machine_snapshots
    where not is_stray
    qualify epoch(snapshot_at) >= epoch(max(snapshot_at) over ()) - 86400
)

select stream, position, epoch(latest.snapshot_at)::bigint as heard_at
from internal.slot_records
inner join latest using (stream, dump, is_stray)
where slot_records.machine is not distinct from latest.machine
qualify row_number() over (
    partition by slot_records.machine, slot order by slot_records.heard_at desc, position desc
) = 1
