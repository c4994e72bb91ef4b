-- When a job began to wait for a slot: when it became idle, or when it was due if that is later. NULL if that is
-- unknown, is after the wait's end, or is over a year before it, which is taken for a wrong date.
create macro wait_start(idle_at, due_at, ended_at) as case
    when idle_at is not null and epoch(ended_at) - epoch(greatest(idle_at, due_at)) between 0 and 366 * 86400
        then greatest(idle_at, due_at)
end
