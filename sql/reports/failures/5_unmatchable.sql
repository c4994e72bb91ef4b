-- With --owner, that user's idle jobs that no known slot can run.
-- layout: own
select * from internal.unmatchable_batches
where getvariable('owner') is not null
order by jobs desc, batch asc, reason asc
