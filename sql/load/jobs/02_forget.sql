delete from internal.job_records
using outdated_ads
where job_records.stream = outdated_ads.stream and job_records.position = outdated_ads.position
