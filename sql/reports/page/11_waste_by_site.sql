-- Allocated core-hours by site.
select * from waste
where dimension = 'site'
order by allocated_core_hours desc
