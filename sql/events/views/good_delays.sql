-- One row per job that succeeded and was not replaced by a later job of its DAG node. Median delays are computed from
-- these jobs.
select * from internal.counted_delays
where outcome = 'succeeded' and not is_replanned
