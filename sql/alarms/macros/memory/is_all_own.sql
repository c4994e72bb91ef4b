-- Whether all the jobs that whom_of has summed up belong to those whom the variables `owner` and `acct_group` choose.
-- Only then may these be shown the names and the figures of a recorded alarm.
create macro is_all_own(whom) as coalesce(
    (getvariable('owner') is null or [getvariable('owner')::varchar] in (whom.owners, whom.users))
    and (
        getvariable('acct_group') is null
        or list_bool_and(
            list_transform(whom.groups, lambda item: is_in_group(item, getvariable('acct_group')::varchar))
        )
    ),
    false
)
