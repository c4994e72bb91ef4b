-- Allocated core-hours by accounting group, else owner.
select coalesce(accounting_group, owner) as label, sum(columns('_core_hours$'))
from job_waste
group by label
order by allocated_core_hours desc
