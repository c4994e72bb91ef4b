-- One row per warning of a check, or broken view of the operator's. Each load finds them anew.
create table internal.findings (
    kind varchar,
    code varchar,
    path varchar,
    reason varchar,
    first_seen_at timestamptz
)
