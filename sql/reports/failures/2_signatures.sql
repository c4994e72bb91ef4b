-- Failures by signature.
select * from failure_signatures
order by failures desc, last_seen_at desc, signature asc
