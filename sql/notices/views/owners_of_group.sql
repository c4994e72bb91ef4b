-- One row per owner who has had a job in the group that the variable `acct_group` names.
with jobs as (
    select owner, acct_group from internal.job_records
    union all
    select owner, acct_group from internal.queue_records
)

select distinct owner from jobs
where is_in_group(acct_group, getvariable('acct_group')::varchar)
