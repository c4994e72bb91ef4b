-- One row per jobmanager, over all time, ordered by domain.
select jobmanager, sum(columns(* exclude (day, jobmanager)))::bigint
from jobmanager_summary_daily
group by jobmanager
order by list_reverse(regexp_split_to_array(jobmanager, '[.@]'))
