-- Cores, by the mean of each day's samples.
-- layout: own
with samples as (
    select sampled_at, pool, sum(total) as total, sum(in_use) as in_use from pool_samples
    where resource = 'cpus'
    group by sampled_at, pool
),

pools as (
    select sampled_at::date as day, pool, count(*) as samples, avg(total) as total, avg(in_use) as in_use from samples
    group by day, pool
)

select day, round(sum(total), 1) as cores, round(sum(in_use), 1) as cores_in_use, sum(samples) as samples from pools
group by day
order by day
