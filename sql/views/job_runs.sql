-- One row per execution attempt in epoch or startd history.
select * exclude (stream, position) from internal.run_records
