-- Hosts with failures or evictions, against what their peers suggest.
select execute_host as host, attempts, failed, evicted, expected_bad as expected, is_black_hole as black_hole
from host_health
where failed + evicted > 0
order by is_black_hole desc, compared_bad - expected_bad desc, attempts desc
