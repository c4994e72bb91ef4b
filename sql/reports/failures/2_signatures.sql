-- Failures by signature.
-- layout: own
select * from failure_signatures
order by failures desc, last_seen_at desc, signature asc
