-- One row per snapshot of a schedd's queue, even an empty one, and stream that holds it. Excluding a schedd in the
-- settings counts as a last snapshot, which ends its queue.
-- write: replace by (stream, schedd, snapshot_at, is_stray)
-- forget: by (stream) in replaced_streams
-- read back: stream bigint, schedd varchar, snapshot_at timestamptz
-- column is_stray: Whether it is a lone ad, such as a sandbox's .job.ad or .machine.ad, which never displaces a whole
--   snapshot.
select schedd, snapshot_at, stream, is_stray, false as is_retirement from queue_ad_snapshots
union
select schedd, to_timestamp(modified_at), id, false, form = 'retirement'
from staged_streams
where form in ('queue', 'retirement')
