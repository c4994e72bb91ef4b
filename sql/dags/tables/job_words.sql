-- One row per job in job_outputs, with the best quote from its error and output files, or the reason why there is none.
-- write: replace by (job)
-- about job output: job
with files as ( -- noqa: ST03
    select *, job as writer from internal.job_outputs
    semi join staged_job_outputs using (job)
)

select writer as job, * exclude (writer) from chosen_words('files')
