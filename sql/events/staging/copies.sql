-- One row per copy of an event whose job id is in changed_ids. A copy is one log's record of an event.
-- write: view
select * from touched_copies
union all by name
select * from renamed_copies
