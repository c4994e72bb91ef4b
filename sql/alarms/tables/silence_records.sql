-- One row per use of `condorlake silence`. Each load writes them anew.
-- column until_at: When the silence ends. `silence --end` records one that ends at once.
create table internal.silence_records (
    alarm_id varchar,
    set_at timestamptz,
    until_at timestamptz,
    set_by varchar,
    reason varchar
)
