-- A job whose events leave the warehouse keeps its timeline, which is then never worked out again.
update internal.timelines set is_sealed = true
where
    not is_sealed and coalesce(terminated_at, removed_at) is not null
    and epoch(last_event_at) < (select epoch(now()) - state.keep_days * 86400 from internal.state)
