-- How long jobs waited, for each distinct `label` of the table named by `waits`, which has the columns of served_waits.
create macro summed_waits(waits) as table
    select
        label,
        count(*) as starts,
        quantile_cont(waited_seconds, 0.5) as median_seconds,
        quantile_cont(waited_seconds, 0.9) as p90_seconds
    from query_table(waits)
    group by label
