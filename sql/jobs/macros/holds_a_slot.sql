-- Scheduler and local jobs run on the access point, in no slot.
create macro holds_a_slot(its_universe) as coalesce(its_universe not in ('scheduler', 'local'), true)
