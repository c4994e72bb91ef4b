-- One row per jobmanager, over all time, ordered by domain.
-- public: yes
-- export: whole
select jobmanager, sum(columns(* exclude (day, jobmanager)))::bigint
from internal.jobmanager_summary_daily
group by jobmanager
order by list_reverse(regexp_split_to_array(jobmanager, '[.@]'))
