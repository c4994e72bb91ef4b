-- One row per idle job of the latest snapshots that has Requirements, with what the latest slots make of it.
-- A count is NULL where it depends on an expression that could not be evaluated.
-- write: replace all
-- column fitting_slots: At least so many slots would match both ways if they were empty.
-- column wanted_slots: At least so many would meet the job's Requirements if they were empty.
-- column clauses: If no slot would match: the clauses to blame, of the job if it wants none, else of the slots.
-- column may_leave: Whether the job asks to flock or for a pilot, or the pool has pilots.
select * from staged_matches
-- A row of NULLs says that there is nothing to match, which empties the table.
where stream is not null
