-- Whether the negotiator matches jobs of this universe to slots. It does not for grid, local and scheduler jobs.
create macro is_negotiated(its_universe) as coalesce(its_universe not in ('grid', 'local', 'scheduler'), true)
