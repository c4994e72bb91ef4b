-- One row per fault that with_fault can find, with its remedy, a sentence that describes it (finding), and the advice
-- to give when no new value can be suggested (fix). with_remedy fills in the placeholders in braces.
-- A job that is held with the fault bad_setting cannot be fixed in the queue, and must be submitted again.
select *, fault = 'bad_setting' as needs_new_job from (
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
        'no_input', 'provide_input', 'The input file {file} did not exist.',
        'Put it there (if its name is wrong, correct that in {place} and submit anew)'
    ),
    ('unreadable_input', 'provide_input', 'The input file {file} may not be read.', 'Make it readable'),
    (
        'no_url', 'provide_input', 'The server did not have an input file.',
        'Put it at that URL (if the URL is wrong, correct it in {place} and submit anew)'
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
        'full', 'unknown', 'The program says that a disk or quota is full, and the files do not say which.',
        'See where it writes: request_disk covers only the job''s scratch folder'
    ),
    (
        'transfer', 'unknown', 'A file transfer failed, and the files do not say whether it would again.',
        'Check the server or disk that the reason names before running the job again'
    ),
    (
        'submit_refused', 'unknown', 'The schedd could not be reached, or refused the job.',
        'Unless the message says what to change, ask the pool''s administrators'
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
