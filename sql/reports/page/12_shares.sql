-- Groups against their quotas now, in slot weight (cores, by default).
-- layout: own
with latest as (
    select * from fair_share
    qualify sampled_at = max(sampled_at) over (partition by pool)
)

select name, quota, in_use, requested, ratio(in_use, quota) as of_quota_share, pool from latest
where is_group and name <> '<none>'
order by quota desc, name asc, pool asc
