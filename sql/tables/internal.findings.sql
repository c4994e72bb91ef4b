-- One row per warning of sql/checks/warn/, or broken view of the operator's. Each load finds them anew.
create or replace table internal.findings (
    kind varchar,
    path varchar,
    reason varchar
)
