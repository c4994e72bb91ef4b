-- One row per owner or accounting user of any job.
select distinct unnest([owner, acct_user]) as name from (
    select owner, acct_user from internal.job_records
    union
    select owner, acct_user from internal.run_records
    union
    select owner, acct_user from internal.queue_records
) as people
