-- One row per copy of an event of the changed ids.
-- write: view
select * from touched_copies
union all by name
select * from renamed_copies
