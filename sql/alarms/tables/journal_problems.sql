-- One row per entry of the lake's journal and delivery that failed in it or worked again, and one per file of the
-- journal that cannot be read.
create table internal.journal_problems (
    entry bigint,
    run bigint,
    code varchar,
    path varchar,
    reason varchar,
    first_seen_at timestamptz,
    resolved_at timestamptz
)
