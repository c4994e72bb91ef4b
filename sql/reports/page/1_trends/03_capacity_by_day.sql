-- Cores of the whole pool, by the mean of each day's samples.
-- layout: own
with pools as (
    select sampled_at::date as day, count(*) as samples, avg(total) as total, avg(in_use) as in_use
    from internal.capacity
    where resource = 'cpus'
    group by day, pool_key
)

select day, round(sum(total), 1) as cores, round(sum(in_use), 1) as cores_in_use, sum(samples) as samples from pools
group by day
order by day
