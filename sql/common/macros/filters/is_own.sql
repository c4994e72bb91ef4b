-- Whether a job belongs to those whom the variables `owner` and `acct_group` choose. `owner` also matches the
-- accounting user, which lets people who submit through a shared account find their jobs.
create macro is_own(its_owner, its_user, its_group) as (
    (getvariable('owner') is null or (getvariable('owner')::varchar in (its_owner, its_user)) is true)
    and (getvariable('acct_group') is null or is_in_group(its_group, getvariable('acct_group')::varchar) is true)
)
