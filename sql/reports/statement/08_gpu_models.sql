-- GPU-hours by model.
-- layout: own
select gpu_model, sum(hours) as gpu_hours, sum(cost) as cost from report.statement_shares
where item = 'gpu_hours'
group by gpu_model
order by gpu_hours desc, gpu_model asc
