-- The wall time of a job's earlier attempts, by an ad that was written during its current one. After a reconnection by
-- a new shadow, RemoteWallClockTime also holds the current attempt up to about that shadow's start.
create macro seconds_before(all_seconds, job_began_at, attempt_began_at, shadow_began_at) as case
    when all_seconds is not null
        then least(
            all_seconds - coalesce(greatest(seconds_between(attempt_began_at, shadow_began_at), 0), 0),
            seconds_between(job_began_at, attempt_began_at)
        )
end
