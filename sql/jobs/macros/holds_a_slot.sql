-- Whether a job of this universe uses a slot. Scheduler and local jobs do not, since they run on the access point.
create macro holds_a_slot(its_universe) as coalesce(its_universe not in ('scheduler', 'local'), true)
