-- One row per job that left the queue, with its whole ad. Reads the lake.
select job_records.global_job_id, parse_ad(lake_ads.text) as ad
from internal.job_records
inner join internal.lake_ads using (stream, position)
