-- One row per name of a person, and of anything else that must keep its name. The jobs of $owner give no other
-- person, since the names in them all go.
with ads as not materialized (
    select owner, acct_user, acct_group, project, site, schedd, execute_host, submitted_at from internal.job_records
    union all
    select owner, acct_user, acct_group, project, site, schedd, execute_host, submitted_at from internal.run_records
    union all
    select owner, acct_user, acct_group, project, site, schedd, execute_host, submitted_at from internal.queue_records
),

submitters as (
    select split_part(name, '@', 1) as name from internal.share_records
    where not is_group
),

names as (
    select
        unnest(['person', 'person', 'group', 'project', 'site', 'schedd', 'host']) as kind,
        unnest([
            case when acct_user = $owner then acct_user else owner end,
            case when owner = $owner then owner else acct_user end,
            acct_group, project, site, schedd, execute_host
        ]) as name,
        max(submitted_at) as submitted_at
    from ads
    group by owner, acct_user, acct_group, project, site, schedd, execute_host
    union all
    select 'person', regexp_extract(name, '[^.]*$'), null from submitters
    union all
    select distinct unnest(['site', 'schedd', 'host']), unnest([site, schedd, execute_host]), null
    from internal.timelines
)

select kind, name, epoch(max(submitted_at)) as submitted_at from names
where name <> ''
group by kind, name
order by kind, name
