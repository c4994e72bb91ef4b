-- Grid, local and scheduler jobs are not matched to a slot.
create macro is_negotiated(its_universe) as coalesce(its_universe not in ('grid', 'local', 'scheduler'), true)
