-- Submitters now; a lower priority is served first.
-- layout: own
with latest as (
    select * from fair_share
    qualify sampled_at = max(sampled_at) over (partition by pool)
)

select name, in_use, priority, pool from latest
where not is_group
order by in_use desc, priority desc, name asc, pool asc
