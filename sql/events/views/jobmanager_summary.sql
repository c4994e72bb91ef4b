-- One row per jobmanager, with its job counts over all days. Rows are ordered by the domain in the jobmanager's name.
-- public: yes
-- export: whole
-- handed over: all
select jobmanager, sum(columns(* exclude (day, jobmanager)))::bigint
from internal.jobmanager_summary_daily
group by jobmanager
order by list_reverse(regexp_split_to_array(jobmanager, '[.@]'))
