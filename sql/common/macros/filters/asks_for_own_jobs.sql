-- Whether the variables choose an owner or a group. The result may then be handed to them, and must name nobody else.
create macro asks_for_own_jobs() as (getvariable('owner') is not null or getvariable('acct_group') is not null)
