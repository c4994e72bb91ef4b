-- One row per schedd: its latest queue snapshot, even an empty one. The variable until picks an earlier one.
select schedd, arg_max(snapshot_at, (not is_stray, snapshot_at)) as snapshot_at
from internal.snapshot_times
where getvariable('until') is null or snapshot_at <= getvariable('until')::timestamptz
group by schedd
