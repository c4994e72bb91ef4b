-- One row per schedd and source (a collector or a file), from the schedd's latest ad in that source.
-- write: merge by (schedd, path) prefer (seen_at desc, stream desc, position desc)
-- forget: by (stream) in replaced_streams
-- column is_flocking: Whether it offers its jobs to other pools.
select
    staged_schedds.name as schedd,
    streams.path,
    stream,
    staged_schedds.position,
    coalesce(case when streams.form <> 'schedds' then staged_schedds.heard_at end, streams.modified_at) as seen_at,
    (trim(staged_schedds.flocks_to) <> '') is true as is_flocking
from staged_schedds
inner join internal.streams using (stream)
where staged_schedds.name is not null
