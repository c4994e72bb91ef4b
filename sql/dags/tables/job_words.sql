-- One row per job in job_outputs, with the best quote from its error and output files, or the reason why there is none.
-- write: replace by (global_job_id)
-- about job output: global_job_id
with files as ( -- noqa: ST03
    select *, global_job_id as writer from internal.job_outputs
    semi join staged_job_outputs using (global_job_id)
)

select writer as global_job_id, * exclude (writer) from chosen_words('files')
