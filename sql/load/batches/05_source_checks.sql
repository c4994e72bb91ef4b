insert into internal.source_checks by name
select * from staged_checks
