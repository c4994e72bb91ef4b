-- One row per topic of a mail in the lake's journal. lake/journal.py explains the columns.
-- column file: The name of the journal's file that has it.
create table internal.notice_records (
    file varchar,
    owner varchar,
    since_at timestamptz,
    data_at timestamptz,
    sent_at timestamptz,
    topic varchar,
    batch varchar,
    remedy varchar,
    jobs bigint,
    schedds varchar[]
)
