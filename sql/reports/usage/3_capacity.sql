-- How full the whole pool was, on average over its samples.
select
    pool,
    resource,
    count(*) as samples,
    avg(total) as total,
    avg(in_use) as in_use,
    ratio(sum(capacity.in_use), sum(capacity.total)) as use_rate
from internal.capacity
where resource in ('cpus', 'gpus')
group by pool, pool_key, resource
order by pool, pool_key, resource
