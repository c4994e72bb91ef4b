-- The name by which the variable owner finds a job: its accounting user, who may be behind a shared account, or its
-- owner.
create macro chosen_owner(its_owner, its_user) as
case when its_user = getvariable('owner')::varchar then its_user else its_owner end
