-- One row per snapshot of a schedd's queue, even an empty one, and stream that holds it.
create table internal.snapshot_times (
    schedd varchar,
    snapshot_at timestamptz,
    stream bigint,
    is_stray boolean default false
)
