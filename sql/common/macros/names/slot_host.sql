-- The machine in a slot's name.
create macro slot_host(slot) as case when slot like '%@%' then string_split(slot, '@')[-1] else slot end
