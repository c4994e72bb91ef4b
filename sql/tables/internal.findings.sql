-- One row per warning of sql/checks/warn/, or broken view of the operator's. Each load finds them anew.
create or replace table internal.findings (
    kind varchar,
    code varchar,
    path varchar,
    reason varchar,
    first_seen_at timestamptz
)
