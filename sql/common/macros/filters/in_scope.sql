-- Whether a job's row passes the variables since, until, schedd, owner, acct_group and dag, which narrow every report.
create macro in_scope(happened_at, its_schedd, its_owner, its_user, its_group, its_dag) as (
    in_period(happened_at)
    and is_chosen(its_schedd, its_owner, its_user, its_group, its_dag)
)
