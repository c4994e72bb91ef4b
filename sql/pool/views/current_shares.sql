-- One row per row of fair_share in each negotiator's latest sample, unless that is stale or its pool is no longer
-- harvested.
select fair_share.*
from internal.fair_share
left join internal.dropped_collectors on fair_share.pool = daemon_pool(dropped_collectors.path)
where
    is_fresh(fair_share.sampled_at) is not false
    and (fair_share.sampled_at < dropped_collectors.dropped_at) is not true
-- A collector's answer covers all negotiators of its pool, so take the latest per pool. For saved dumps, take the
-- latest per negotiator.
qualify fair_share.sampled_at = max(fair_share.sampled_at) over (
    partition by fair_share.pool, case when fair_share.pool is null then fair_share.negotiator end
)
