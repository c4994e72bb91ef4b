insert into internal.issues by name
select * from staged_issues
