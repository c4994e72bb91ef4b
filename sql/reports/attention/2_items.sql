-- Needs attention.
select urgency, kind, topic, how_many, what, detail, query, example_jobs from report.alarms
order by urgency asc, is_of_run desc, kind = 'harvest' desc, how_many desc, what asc, detail asc
