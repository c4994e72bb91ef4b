-- Submitters that hold the most now. The negotiator serves a lower priority first.
-- layout: own
select name, in_use, priority, pool from internal.current_shares
where not is_group and is_own_share(name, false)
order by in_use desc, priority desc, name asc, pool asc, negotiator asc
