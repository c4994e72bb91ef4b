-- One row per warning from a check, and per view written by the operator that no longer works. Each load replaces all
-- rows.
create table internal.findings (
    kind varchar,
    code varchar,
    path varchar,
    reason varchar,
    first_seen_at timestamptz
)
