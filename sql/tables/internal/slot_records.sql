-- One row per slot in the latest snapshot from each file or collector.
create table internal.slot_records (
    stream bigint,
    slot varchar,
    machine varchar,
    site varchar,
    state varchar,
    slot_type varchar,
    heard_at timestamptz,
    is_stray boolean,
    resources struct(resource varchar, amount double, slot_total double, detected double, assigned varchar)[]
)
