-- One row per problem, such as something that could not be read or a gap in the records. A problem that lasts for
-- several harvests has one row.
-- public: yes
-- export: whole
-- column code: Which problem it is; docs/operating.md lists the codes.
-- column run: The last run that reported it. NULL for one that was found while loading.
-- column first_seen_at: The end of the first harvest that met it. For a problem that was found by checking the records,
--   the time of the first record concerned.
-- column resolved_at: When a harvest found it fixed, or no longer among its sources. NULL while it lasts, and for a
--   permanent loss.
select * exclude (stream) from internal.problems
-- Hide an unfinished record that was later completed, since its file was merely still being written.
where not (code in ('record_unfinished', 'line_unfinished') and resolved_at is not null)
union all by name
select * from internal.findings
union all by name
select * from internal.journal_issues
