-- Every copy of an event of those ids, old and new.
create or replace temp table copies as
with gathered as (
    select * exclude (wall_time, is_utc, utc_hint) from stamped
    where is_new
    union all by name
    select * exclude (wall_time, is_utc, utc_hint) from stamped
    semi join dirty_ids using (cluster_id, proc_id)
    where not is_new
    union all by name
    select
        stream, position, cluster_id, proc_id, subproc_id, event_number, submitted_from, content, logged_at, later_at,
        streams.log_key, streams.file_key, false as is_new
    from internal.event_copies
    semi join dirty_ids using (cluster_id, proc_id)
    anti join stamped using (stream, position)
    inner join internal.streams using (stream)
)

select *, logged_at as event_at from gathered
