-- Whether an attempt with this outcome counts in failure rates. One that is running or was removed does not.
create macro counts_in_rates(its_outcome) as its_outcome in ('succeeded', 'failed', 'evicted', 'held')
