-- The wall time of a job's earlier attempts, from an ad that was written during its current attempt.
-- If a new shadow has reconnected to the job, RemoteWallClockTime (`all_seconds`) also includes the current attempt up
-- to about that shadow's start, so that part is subtracted.
create macro seconds_before(all_seconds, job_began_at, attempt_began_at, shadow_began_at) as case
    when all_seconds is not null
        then least(
            all_seconds - coalesce(greatest(seconds_between(attempt_began_at, shadow_began_at), 0), 0),
            seconds_between(job_began_at, attempt_began_at)
        )
end
