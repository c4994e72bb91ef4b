-- One row per job that succeeded and was not replanned: those over which medians are taken.
select * from internal.counted_delays
where outcome = 'succeeded' and not is_replanned
