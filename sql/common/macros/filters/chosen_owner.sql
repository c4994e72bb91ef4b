-- The name of a job's user to compare with the variable `owner`. It is the accounting user if that is who was asked
-- for, and otherwise the owner. This lets people who submit through a shared account find their jobs.
create macro chosen_owner(its_owner, its_user) as
case when its_user = getvariable('owner')::varchar then its_user else its_owner end
