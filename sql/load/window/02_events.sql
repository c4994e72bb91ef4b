delete from internal.event_copies
where
    epoch(event_at) < (select epoch(now()) - state.keep_days * 86400 from internal.state)
    and (
        job_key is null
        or job_key not in (
            select timelines.job_key from internal.timelines
            where not timelines.is_sealed
        )
    )
