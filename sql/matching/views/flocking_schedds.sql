-- One row per schedd that sends jobs to other pools, by its latest ad.
select schedd from internal.schedd_records
group by schedd
having arg_max(is_flocking, (seen_at, stream))
