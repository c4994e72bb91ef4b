-- Groups against their quotas now, in slot weight (cores, by default).
-- layout: own
select name, quota, in_use, requested, ratio(in_use, quota) as of_quota_share, pool from internal.current_shares
where is_group and name <> '<none>'
order by quota desc, name asc, pool asc, negotiator asc
