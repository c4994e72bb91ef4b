-- One row per fault that with_fault can find, with its remedy, a sentence that describes it (finding), and the advice
-- to give when no new value can be suggested (fix). with_remedy fills in the placeholders in braces.
-- column when_held: What to do with a held job once the fault is mended: release it; remove it, because one of its
--   settings is shown to be wrong; or leave that to its owner.
select
    *,
    case
        when fault = 'bad_setting' then 'remove'
        when
            fault in ('transfer_too_large', 'request_too_large', 'bad_url', 'unusable_setting')
            or remedy = 'fix_requirements'
            then 'leave'
        else 'release'
    end as when_held
from (
    values
    ('memory', 'raise_memory', 'The job went over {whose} on memory.', 'Raise request_memory in {place}'),
    (
        'killed_at_memory', 'raise_memory', 'The job was killed, with its memory at or over its request.',
        'Raise request_memory in {place}'
    ),
    ('said_memory', 'raise_memory', 'The program says that it ran out of memory.', 'Raise request_memory in {place}'),
    (
        'too_much_memory', 'lower_memory', 'The job was stopped for asking for too much memory.',
        'Lower request_memory in {place} to a little over what the job needs'
    ),
    ('disk', 'raise_disk', 'The job went over {whose} on disk.', 'Raise request_disk in {place}'),
    (
        'time', 'raise_time', 'The job went over {whose} on time.',
        'Ask the pool''s administrators how a job gets more time, or split the work into shorter jobs'
    ),
    (
        'cpus', 'raise_cpus', 'The job used more cores than it requested.',
        'Raise request_cpus in {place}, or make the program start fewer threads'
    ),
    (
        'full', 'free_space', 'A disk or quota was full.',
        'Free some space where the message says; if that is the job''s scratch folder, raise request_disk'
    ),
    (
        'credentials', 'renew_credentials', 'A token, proxy or ticket was missing or had expired.',
        'Renew it as your site describes'
    ),
    (
        'forbidden', 'renew_credentials', 'A server refused access.',
        'Renew your token or proxy, and see that it gives access to that path'
    ),
    (
        'server', 'retry', 'A server, a file system or the network did not answer, or broke off.', null
    ),
    ('schedd_away', 'retry', 'The schedd could not be reached.', null),
    ('host', 'retry', 'The execute host was at fault, and another may do better.', null),
    (
        'host_full', 'retry',
        'The execute host''s disk was full. If that happens again, see that request_disk covers the input.', null
    ),
    ('place', 'retry', 'The fault seems to lie where the job ran, and not in the job.', null),
    (
        'spooling',
        'wait',
        'Nothing has failed: the job''s input is being copied to the schedd, which then releases it.',
        null
    ),
    ('queue_full', 'wait', 'The queue has as many jobs as the schedd allows.', 'Wait until some have ended'),
    (
        'old_cpu', 'fix_requirements', 'The program used an instruction that the host''s CPU lacks.',
        'Ask for a newer CPU in {place}, as with `requirements = Microarch >= "x86_64-v3"`, or build it for older ones'
    ),
    (
        'old_library', 'fix_requirements', 'The host''s system libraries are older than the program needs.',
        'Ask for a newer system in {place} (OpSysMajorVer in requirements), or run the job in a container'
    ),
    (
        'old_gpu', 'fix_requirements', 'The host''s GPU or its driver does not suit the program.',
        'Ask for a GPU that does in {place} (require_gpus)'
    ),
    (
        'no_match', 'fix_requirements', 'No machine met the job''s requirements.',
        'Relax its requirements or requests in {place}'
    ),
    (
        'no_image', 'fix_image', 'The job''s container image could not be fetched or opened.',
        'See that it exists and may be read (if its name is wrong, correct that in {place} and submit anew)'
    ),
    (
        'foreign_image', 'fix_image', 'The job''s container image is for another kind of CPU than the host has.',
        'Build it for the pool''s machines, which are usually linux/amd64'
    ),
    (
        'transfer_too_large', 'fix_submit', 'The job''s files are larger than may be transferred.',
        'Transfer less, or raise max_transfer_input_mb or max_transfer_output_mb in {place} if the pool allows that'
    ),
    (
        'request_too_large', 'fix_submit', 'The job asks for more than the pool allows.', 'Lower the request in {place}'
    ),
    ('bad_url', 'fix_submit', 'The server does not accept one of the job''s URLs.', 'Check that URL in {place}'),
    (
        'unusable_setting', 'fix_submit', 'HTCondor could not do what one of the job''s settings asks.',
        'Correct what the reason names in {place}'
    ),
    ('submit_rule', 'fix_submit', 'A rule of the schedd refused the job.', 'Change what its message names in {place}'),
    -- The operator's rule gives the remedy and the words.
    ('site_rule', 'unknown', null, null),
    (
        'no_input', 'provide_input', 'The input file {file} did not exist.',
        'Put it there (if its name is wrong, correct that in {place} and submit anew)'
    ),
    ('unreadable_input', 'provide_input', 'The input file {file} may not be read.', 'Make it readable'),
    (
        'no_url', 'provide_input', 'The server did not have an input file.',
        'Put it at that URL (if the URL is wrong, correct it in {place} and submit anew)'
    ),
    (
        'said_input', 'provide_input', 'The program says that it could not open its input.',
        'See that the file is whole, and is transferred or can be read from the execute host'
    ),
    ('no_stdin', 'provide_input', 'The job''s standard input could not be opened.', 'Provide that file'),
    ('input_at_submit', 'provide_input', 'An input file could not be opened at submission.', 'Provide that file'),
    (
        'no_output', 'write_output', 'The job ended without writing the output file {name}.',
        'Make the program write it (if its name is wrong, correct transfer_output_files in {place} and submit anew)'
    ),
    (
        'crash_before_output', 'fix_program', 'The program {exit}, and did not write the output file {name}.',
        'Fix the program''s failure'
    ),
    ('held_at_exit', 'fix_program', 'The program failed, and its own policy then held the job.', 'Fix the failure'),
    (
        'cannot_start', 'fix_program', 'The program could not be started.',
        'See that it is executable, that its #! line names an interpreter on the execute host, and that its lines '
        || 'end in LF'
    ),
    ('program', 'fix_program', 'The program failed.', 'Fix what it reports'),
    ('program_silent', 'fix_program', 'The program failed.', 'Run it by hand on the same input to see why, fix that'),
    (
        'program_unheard', 'fix_program', 'The program failed, and its error messages were not kept.',
        'To keep them, set error in {place}'
    ),
    ('crash', 'fix_program', 'The program crashed.', 'Run it by hand on the same input to see why, fix that'),
    (
        'no_command', 'fix_program', 'A shell exits with this code when a command is missing or cannot be run.',
        'See that each command and library that the job uses is on the execute host'
    ),
    ('script', 'fix_script', 'The script failed.', 'Fix what it reports'),
    ('script_silent', 'fix_script', 'The script failed.', 'Run it by hand to see why, fix that'),
    (
        'script_cannot_start', 'fix_script', 'DAGMan could not start the script.',
        'See that it is where the SCRIPT line says, is executable (chmod +x) and has a #! line'
    ),
    ('bad_submit', 'fix_submit', 'The job could not be submitted.', 'Correct {place}'),
    (
        'submit_silent', 'fix_submit', 'The job could not be submitted.',
        'Check {place} with condor_submit -dry-run, correct it'
    ),
    (
        'no_destination', 'fix_submit', 'The folder or file that the reason names is missing, or may not be written.',
        'Create the folder or make it writable (if its name is wrong, correct that in {place} and submit anew)'
    ),
    ('bad_setting', 'fix_submit', 'HTCondor cannot use one of the job''s settings.', 'Correct it in {place}'),
    ('cycle', 'fix_dag', 'The DAG has a cycle.', 'Break it in the PARENT ... CHILD lines'),
    ('bad_dag', 'fix_dag', 'DAGMan could not read the DAG.', 'Correct what it reports'),
    ('bad_dag_options', 'fix_dag', 'DAGMan refused its options or settings.', 'Correct what it reports'),
    (
        'bad_subdag', 'fix_dag', 'The sub-DAG could not be submitted.',
        'See that its DAG file is where the SUBDAG line says, and is valid'
    ),
    ('subdag', 'see_subdag', 'The sub-DAG failed.', 'Read its own dagman.out, fix what that reports'),
    ('halted', 'resume', 'The DAG was halted, so DAGMan starts no more jobs.', null),
    ('by_hand', 'resume', 'It was stopped on request; nothing says that a job went wrong.', null),
    ('dag_removed', 'resume', 'The DAG was removed; nothing says that a job went wrong.', null),
    (
        'with_dag', 'unknown', 'It was removed because its DAG was, or another job of its node failed.',
        'See why the DAG stopped'
    ),
    (
        'own_policy', 'unknown', 'A policy in the job''s own ad stopped it.',
        'See what periodic_hold, on_exit_hold and periodic_remove in {place} are meant to catch'
    ),
    (
        'killed', 'unknown', 'Something killed the program, and the files do not say what.',
        'The pool''s administrators can see in the execute host''s logs whether it was for memory'
    ),
    (
        'signalled', 'unknown', 'A signal from outside stopped the program, and the files do not say who sent it.',
        'The pool''s administrators can look in the execute host''s logs'
    ),
    (
        'restarts', 'unknown', 'The job kept starting again, and the files do not say why.',
        'See whether on_exit_remove in {place} puts it back in the queue; if not, ask the pool''s administrators'
    ),
    (
        'container', 'unknown', 'The job did not start on its host, and the reason does not say whose fault that is.',
        'If the program or its image works elsewhere, show the reason to the pool''s administrators'
    ),
    (
        'no_plugin', 'unknown', 'The host has no plugin for one of the job''s URLs.',
        'Check how the URL in {place} begins; if that is right, tell the pool''s administrators'
    ),
    (
        'transfer', 'unknown', 'A file transfer failed, and the files do not say whether it would again.',
        'Check the server or disk that the reason names before running the job again'
    ),
    (
        'submit_refused', 'unknown', 'The schedd refused the job, and did not say why.',
        'Ask the pool''s administrators'
    ),
    (
        'dagman_crash', 'unknown', 'DAGMan itself crashed.',
        'Show these lines to the pool''s administrators; while DAGMan is in the queue, it is started again and again'
    ),
    ('dagman_stopped', 'unknown', 'DAGMan stopped, and no node is to blame.', 'Read the end of its dagman.out'),
    (
        'no_reason', 'unknown', 'The files that were read do not say why it was stopped.',
        'condor_history -long, or condor_q -long, has the job''s RemoveReason or HoldReason'
    ),
    (
        'other', 'unknown', 'No remedy follows from this reason.',
        'Unless it says what to change, show it to the pool''s administrators'
    )
) as faults (fault, remedy, finding, fix)
