-- The cores to request for a job that keeps this many busy. A single busy thread measures slightly over one core, so
-- allow 0.05 before rounding up.
create macro whole_cores(busy_cores) as greatest(ceil(busy_cores - 0.05), 1)
