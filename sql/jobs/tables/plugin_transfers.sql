-- One row per file that a transfer plugin moved or failed to move, according to epoch history.
-- Duplicates are merged. They arise because an attempt's output record can repeat its input record, and because the
-- same history can be read both from its file and from the schedd.
-- write: merge by (cluster_id, proc_id, attempt, direction, url, started_at, occurrence) prefer (stream, position)
-- forget: by (stream) in replaced_streams
-- about job: cluster_id, proc_id
-- follows stream: stream
with results as (
    select * exclude (results), unnest(results, recursive := true), generate_subscripts(results, 1) as place
    from staged_transfers
)

select
    * exclude (place, written_at, started_at),
    coalesce(started_at, written_at) as started_at,
    row_number() over (partition by stream, position, direction, url, started_at order by place) as occurrence
from results
