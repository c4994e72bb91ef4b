-- One row per slot in its machine's latest snapshot, if that is current.
select slot_records.*, latest.snapshot_at
from internal.slot_records
inner join internal.machine_snapshots as latest using (stream, dump, is_stray)
where slot_records.machine is not distinct from latest.machine and is_fresh(latest.snapshot_at) is not false
qualify row_number() over (partition by slot_records.machine, slot order by heard_at desc) = 1
