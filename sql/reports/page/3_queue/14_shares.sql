-- Groups against their quotas now. The one that uses the largest part of its quota is first. Amounts are slot weights:
-- cores, by default.
-- layout: own
select name, quota, in_use, requested, ratio(in_use, quota) as of_quota_share, pool from internal.current_shares
where is_group and name <> '<none>' and is_own_share(name, true)
order by (quota = 0 and in_use > 0) is true desc, of_quota_share desc, quota desc, name asc, pool asc, negotiator asc
