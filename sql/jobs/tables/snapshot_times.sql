-- One row per snapshot of a schedd's queue and stream that holds it, including snapshots of an empty queue.
-- When the settings exclude a schedd, a final empty snapshot is added with is_retirement set.
-- write: replace by (stream, schedd, snapshot_at, is_stray)
-- forget: by (stream) in replaced_streams
-- read back: stream bigint, schedd varchar, snapshot_at timestamptz
-- column is_stray: Whether it is a single job's ad, such as a sandbox's .job.ad. Such an ad never replaces a full
--   snapshot.
select schedd, snapshot_at, stream, is_stray, false as is_retirement from queue_ad_snapshots
union
select schedd, to_timestamp(modified_at), id, false, form = 'retirement'
from staged_streams
where form in ('queue', 'retirement')
