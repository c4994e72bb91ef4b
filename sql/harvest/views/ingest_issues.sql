-- One row per problem: a thing not read, or a gap found. One that goes on for several harvests is one row.
-- public: yes
-- export: whole
-- column code: Which problem it is; docs/operating.md lists the codes.
-- column run: The last run that reported it. NULL for one that was found while loading.
-- column first_seen_at: When the harvest ended that first met it; for one that shows only in the records, the time of
--   the first of those.
-- column resolved_at: When a harvest found it mended, or no longer among its sources. NULL while it lasts, and for a
--   loss that cannot be mended.
select * exclude (stream) from internal.problems
-- A record that has been finished since was only being written.
where not (code in ('record_unfinished', 'line_unfinished') and resolved_at is not null)
union all by name
select * from internal.findings
