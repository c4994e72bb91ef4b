-- One row per job that left the queue, with its whole ad. Reads the lake.
-- public: yes

-- The ad is parsed before the join on purpose. With nothing computed after the join, DuckDB can first narrow the jobs
-- to those that a query asks for, and then reads only the row groups that hold their ads.
with parsed as (
    select stream, position, parse_ad(text) as ad from internal.lake_ads
)

select job_records.global_job_id, parsed.ad
from internal.job_records
inner join parsed using (stream, position)
