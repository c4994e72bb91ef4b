-- One row per attempt that a log showed of a job whose events have since been forgotten. These are the rows of the
-- macro attempts_in_logs, which were written to the lake before the events were deleted.
-- write: append
select * exclude (position) replace (try_cast(job_key as ubigint) as job_key) from staged_forgotten
-- Any other stream holds what users can write.
semi join internal.streams on staged_forgotten.stream = streams.stream and streams.form = 'forgotten'
