-- Whether the variable `until` names a time before the newest record.
create macro asks_for_the_past() as (getvariable('until')::timestamptz < newest_record_at()) is true
