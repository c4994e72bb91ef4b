-- Whether a name in fair_share belongs to those whom the variables `owner` and `acct_group` choose. An owner's names
-- are the submitters and groups that their queued jobs have been charged to.
-- filter: yes
create macro is_own_share(its_name, is_a_group) as (
    (
        getvariable('acct_group') is null
        or is_in_group(regexp_replace(its_name, '@[^@]*$', ''), getvariable('acct_group')::varchar)
        -- A user in no group can have the name of a group.
        and (is_a_group or lower(regexp_replace(its_name, '@[^@]*$', '')) <> lower(getvariable('acct_group')::varchar))
    )
    and (
        getvariable('owner') is null or lower(regexp_replace(its_name, '@[^@]*$', '')) in (
            select lower(concat_ws('.', jobs.acct_group, case when not is_a_group then jobs.acct_user end))
            from internal.queue_records as jobs
            where getvariable('owner')::varchar in (jobs.owner, jobs.acct_user)
        )
    )
)
