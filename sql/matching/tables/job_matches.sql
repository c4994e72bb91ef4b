-- One row per idle job in the latest snapshots that has Requirements, with the result of matching it against the latest
-- slots. A count is NULL if it depends on an expression that could not be evaluated.
-- write: replace all
-- column fitting_slots: A lower bound on the slots that, if empty, would meet the job's Requirements and accept the
--   job.
-- column wanted_slots: A lower bound on the slots that, if empty, would meet the job's Requirements.
-- column clauses: If no slot would match, the clauses that prevent it. They are the job's if no slot meets its
--   Requirements, and otherwise the slots'.
-- column may_leave: Whether the job may run on slots that are not known here, because it asks to flock or for a pilot,
--   or the pool has pilots.
select * from staged_matches
-- When there is nothing to match, a single row of NULLs is staged so that the table is still emptied. Drop that row.
where stream is not null
