-- Whether a program that exited by itself succeeded or failed. NULL if there is neither an exit code nor a signal.
-- `success_code` is the job's JobSuccessExitCode, if it has one.
create macro exit_outcome(code, signal, success_code) as case
    when signal is not null or code <> coalesce(success_code, 0) then 'failed'
    when code is not null then 'succeeded'
end
