-- One row per stored timeline that this wave writes again: all but those whose events keep_days has removed.
-- write: scratch
select job_key, node from earlier_timelines
where not is_frozen
