-- One row, unless the warehouse is empty: the 24 hours up to pool_now().
select pool_now() - interval 24 hour as began_at, pool_now() as now_at
where pool_now() is not null
