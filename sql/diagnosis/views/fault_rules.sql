-- One row per rule that recognises a fault. The first rule that fits decides, and with_fault then checks it against
-- the job's figures. To teach condorlake a message, add a row above any rule that now takes it. A rule has:
--   reads: the texts that it is tried on. `reason` is that of a hold or removal, `submit` the error of a submission,
--     `headline` the line of a program's output that best explains its failure, and `output` all that is quoted of it.
--   codes, subcode: the hold codes and the subcode for which it holds, or NULL for any. A removal has the code 0.
--   pattern: a regular expression for the text as plain_words gives it: in lower case, without paths or most numbers.
--   fault: a row of the view faults. Or one that begins with `if_`, which with_fault decides by the job's figures.
with parts as (
    select
        -- Under these codes, a site or a user chose the words.
        [0, 1, 3, 21, 26, 34] as policy,
        [12, 13, 36] as transfer,
        [0, 6, 19, 21, 35, 45] as container,
        '(?:memory|\bv?mem\b|\bram\b|\brss\b|\boom\b|resident ?set)' as memory,
        '(?:cuda|gpu|\bhip\b|rocm|device|java|heap)' as own_memory,
        '(?:disk|scratch)' as disk,
        '(?:\bcpus?\b|\bcores?\b|\bthreads\b|request_?cpus|cpus?_?usage)' as cores,
        '(?:wall ?(?:clock)?[ _-]?time|wall ?clock|run[ _-]?time|(?:running|execution|cpu|job) time|time limit|duration'
        || '|(?:job|expected) lifetime|max_?(?:hours|time))' as clock,
        '(?:exce[es]|\bover\b|more than|too (?:much|many|high|long|big|large)|limit|out[ -]of|above|greater|higher|'
        || 'longer|beyond|killed|\bmax|>)' as past,
        '(?:\bproxy\b|credential|\b(?:sci|id|bearer_)?tokens?\b|kerberos|\bkrb|\bvoms|x509 proxy)' as credential,
        '(?:\bimage\b|manifest|repository)' as image,
        'connection (?:was )?(?:timed out|reset)|(?:read|connect|socket|handshake|i o) (?:timed out|timeout)|'
        || 'network is unreachable|no route to host|temporary failure|operation expired|service unavailable|'
        || 'bad gateway|gateway time|internal server error|too ?many ?requests|transport endpoint|stale (?:nfs )?file|'
        || 'input output error' as outage
),

rules as (
    select
        [
            -- People, and DAGMan
            fault_rule('reason', 'via condor_(?:hold|rm)|python-initiated action', 'by_hand'),
            fault_rule('reason', '', 'by_hand', codes := [15]),
            fault_rule('reason', '', 'spooling', codes := [16]),
            fault_rule('reason', '^dag removed: *$', 'dag_removed'),
            fault_rule('reason', '^dag removed:', 'other'),
            fault_rule('reason', '^(?:node error|dag abort)|otherjobremoverequirements', 'with_dag'),

            -- Codes that have one meaning
            fault_rule('reason', '', 'time', codes := [46, 47]),
            fault_rule('reason', '', 'credentials', codes := [4]),
            fault_rule('reason', '', 'transfer_too_large', codes := [32, 33]),
            fault_rule('reason', '', 'bad_setting', codes := [5, 20, 25]),
            fault_rule('reason', '', 'memory', codes := [34], subcode := 102),
            fault_rule('reason', memory, 'memory', codes := [21, 34], subcode := 104),
            fault_rule('reason', '', 'disk', codes := [21, 34], subcode := 104),

            -- What a program says of memory. A larger request gives neither a GPU nor Java's heap more.
            fault_rule('headline', own_memory || '.*memory|memory.*' || own_memory, 'program'),
            fault_rule(
                'headline', 'memoryerror\b|bad_alloc|out of memory|(?:cannot|unable to) allocate (?:mem|vec|[ .]*.ib)',
                'said_memory'
            ),

            -- Full disks
            fault_rule('reason', 'no space left|errno 28\b|quota exceeded', 'host_full', codes := [6, 13, 19, 35, 45]),
            fault_rule('reason submit output', 'disk quota exceeded|errno 122\b|no space left|errno 28\b', 'full'),
            fault_rule('reason', 'quota (?:\w+ )?exceeded|over quota|insufficient storage', 'full', codes := transfer),
            fault_rule(
                'reason submit', '(?:home|staging|storage|afs|eos|director|file ?system).*(?:quota|is full)', 'full'
            ),
            fault_rule('reason submit', 'quota.*(?:home|staging|storage|afs|eos|director|file ?system)', 'full'),

            -- Machines that are too old, and images
            fault_rule(
                'reason output',
                '(?:glibc|glibcxx|cxxabi)[_ .]*\W* not found|version .*not found \(required by|kernel too old',
                'old_library'
            ),
            fault_rule(
                'reason output',
                'illegal (?:hardware )?instruction|cpu (?:does not|doesn''t) support|cpu isa level|\b(?:avx|sse)\w* .*'
                || '(?:n''t|not) (?:available|supported)|(?:not|n''t) support\w* (?:\w+ )?(?:avx|sse)',
                'old_cpu'
            ),
            fault_rule(
                'reason output', 'no kernel image is available|driver version is insufficient|driver .* too old',
                'old_gpu'
            ),
            fault_rule(
                'reason output',
                image
                || '.{0,40}(?:architecture|platform).*(?:not match|not run|host|\barm\b|aarch)|no matching manifest|'
                || '(?m:^ *exec +:? *|exec user process caused\W*)exec format error',
                'foreign_image'
            ),
            fault_rule('reason', 'exec format error', 'foreign_image', codes := [35, 45]),
            fault_rule(
                'reason headline',
                'manifest (?:unknown|.*not found)|pull access denied|repository does not exist|invalid reference format'
                || '|could not open image|image format not recognized|bad superblock for squashfs',
                'no_image'
            ),

            -- Credentials
            fault_rule('submit', credential || '.*time ?d? ?out', 'server'),
            fault_rule(
                'submit',
                credential || '.*(?:fail|error)|(?:fail|error).*' || credential || '|authentica',
                'credentials'
            ),
            fault_rule(
                'reason submit',
                credential || '.{0,60}(?:expir|missing|not (?:available|found|valid)|invalid|too short|errno 2\b)|'
                || '(?:expired|missing|no valid|\bno |'
                || '(?:failed|unable) to (?:get|acquire|find|obtain|provide|read|renew))'
                || '.{0,25}' || credential || '|(?:key|ticket) (?:has )?expired|failed to authenticate',
                'credentials'
            ),
            -- In a program's own words, a token is more often one of a parser.
            fault_rule(
                'headline',
                credential || '.{0,30}expired|expired ' || credential || '|(?:key|ticket) (?:has )?expired|'
                || '(?:no|find) (?:a )?(?:valid )?(?:x509 |grid |voms )?(?:proxy|credentials|kerberos|bearer token)',
                'credentials'
            ),
            fault_rule(
                'reason', '\b40[13]\b|forbidden|unauthori[sz]ed|authori[sz]ation|authentication (?:fail|err)',
                'forbidden', codes := transfer
            ),
            fault_rule(
                'headline',
                '\b40[13]\b.{0,20}(?:forbidden|unauthori)|(?:http|status|returned).{0,20}\b40[13]\b|\bauth failed',
                'forbidden'
            ),

            -- Files that are missing or may not be used
            fault_rule('reason', 'reading from.*errno 2\b', 'no_input', codes := [13]),
            fault_rule('reason', 'reading from.*errno 13\b', 'unreadable_input', codes := [13]),
            fault_rule('reason', 'reading from.*errno 2\b', 'no_output', codes := [12]),
            fault_rule(
                'reason', '(?:writ\w+ to|create directory).*(?:errno (?:2|13|20|21|30)\b|permission denied)',
                'no_destination', codes := [12]
            ),
            fault_rule(
                'reason', 'plugin for type .*not found|no plugin|unsupported protocol', 'no_plugin', codes := transfer
            ),
            fault_rule('reason', '<url>.*permission denied|permission denied.*<url>', 'forbidden', codes := transfer),
            fault_rule(
                'reason', '\b404\b|(?:file|object|resource) (?:not found|does not exist)', 'no_url', codes := [13]
            ),
            fault_rule('submit', 'can''t open .*with flags .*(?:no such file|permission denied)', 'input_at_submit'),

            -- Servers, networks and execute hosts
            fault_rule('reason submit headline', outage, 'server'),
            fault_rule(
                'reason',
                'time ?d? ?out|deadline exceeded|connection (?:refused|closed|lost|abort)|broken pipe|could not resolve'
                || '|n''t resolve|no such host|(?:failed|unable) to connect|\b(?:429|50[0234])\b|too slow|slow transfer'
                || '|stalled|(?:no|lack of) progress|unexpected eof|expected size|checksum|partial file'
                || '|try again|temporarily|errno (?:5|32|104|107|110|111|116)\b',
                'server', codes := [2, 6, 7, 8, 9, 10, 12, 13, 14, 22, 35, 36, 45]
            ),
            fault_rule(
                'output',
                'input file.{0,20}(?:could not be opened|not found|not exist)|(?:not|n''t) (?:open|find) input file',
                'said_input'
            ),
            fault_rule('reason', '', 'server', codes := [11, 18, 40, 41]),
            fault_rule(
                'reason',
                'disconnected|reconnect|error connecting|from remote schedd|(?:arc_|gahp|blah|ssh).*timed out',
                'server', codes := [0]
            ),
            fault_rule('reason headline output', 'cvmfs (?:is )?not (?:present|mounted|available)', 'host'),
            fault_rule('reason', 'cannot expand \$\$|symlinks to directories', 'unusable_setting'),
            fault_rule('submit', 'time ?d? ?out|connect to|address of', 'schedd_away'),
            fault_rule('reason', '<url>.*(?:not found|does not exist|no such file)', 'no_url', codes := [13]),
            fault_rule('reason', '(?:not found|does not exist|no such file).*<url>', 'no_url', codes := [13]),
            fault_rule('reason', 'no such file or directory', 'no_output', codes := [12]),
            fault_rule(
                'reason', 'namespace|\b404\b|already exists|malformed|invalid url', 'bad_url', codes := transfer
            ),
            fault_rule('reason', '', 'transfer', codes := transfer),
            fault_rule(
                'reason',
                'executable file not found|exec: .*(?:no such file|denied)',
                'cannot_start',
                codes := container
            ),
            fault_rule(
                'reason',
                'response from daemon|docker daemon|oci runtime|runtime spec|user namespace|'
                || '(?:node|machine|host) (?:is|was|ran) out of',
                'host', codes := container || [34]
            ),
            fault_rule(
                'reason',
                '(?:cannot|unable to|failed to|could not) (?:pull|find|fetch|open|load|download|build) .{0,25}'
                || image
                || '|'
                || image
                || '.{0,40}(?:not found|no such file|does not exist|invalid|corrupt|not readable)',
                'no_image', codes := container || [3, 26]
            ),
            fault_rule('reason', 'singularity|apptainer|docker', 'container', codes := [6]),
            fault_rule('reason', 'argument list too long', 'bad_setting', codes := [6]),
            fault_rule(
                'reason',
                'errno (?:2|8|13|20|21)\b|interpreter|permission denied|no such file|exec format|not executable',
                'cannot_start', codes := [6]
            ),
            fault_rule('reason', '', 'container', codes := [6, 35, 45]),
            fault_rule('reason', '', 'no_destination', codes := [7, 9, 14, 22]),
            fault_rule('reason', '', 'no_stdin', codes := [8, 10]),

            -- Submissions
            fault_rule('submit', 'max_jobs_(?:per_owner|submitted)', 'queue_full'),
            fault_rule(
                'submit', '^\W*(?:error:)? *failed to commit job submission into the queue\W*$', 'submit_refused'
            ),
            fault_rule('submit', 'commit job|submit_requirement|max_jobs_per_submission', 'submit_rule'),

            -- Policies. If one names two resources, only the figures can say which was exceeded.
            fault_rule(
                'reason',
                '(?:gpu|cuda).{0,15}(?:mem|us[ae]|util)|(?:mem|us[ei]).{0,15}gpu|\bnot (?:a |the )?memory',
                'other',
                codes := policy
            ),
            fault_rule(
                'reason', memory || '.*' || disk || '|' || disk || '.*' || memory, 'if_over_either', codes := policy
            ),
            fault_rule(
                'reason', memory || '.*' || clock || '|' || clock || '.*' || memory, 'if_over_memory', codes := policy
            ),
            fault_rule(
                'reason',
                '(?:request\w*|asked for) too little.*' || memory || '|(?:insufficient|not enough) ' || memory
                || '|(?:request_?memory|memory request)\w* (?:is |was )?too (?:low|small)',
                'memory', codes := policy
            ),
            fault_rule(
                'reason',
                memory || '.*(?:ask for less|request less|lower|reduce your request|wast|too (?:low|little))'
                || '|(?:\bunder\b|under-?u[st]|too little|less than|wast|over-?request|us\w+ only).*' || memory
                || '|' || memory || ' (?:usage|use|used) .*(?:below|less than|\bunder\b)'
                || '|(?:request\w*|ask\w* for) (?:far |much )?too much ' || memory
                || '|^\W*(?:\w+ )?(?:request\w* ?memory|memory request)\W[^a-z]*(?:\w+ )?(?:exceeds|too (?:hi|la))',
                'too_much_memory', codes := policy
            ),
            fault_rule(
                'reason',
                memory || '.*' || past || '|' || past || '.*' || memory || '|\boom\b',
                'memory',
                codes := policy
            ),
            fault_rule(
                'reason', '^\W*(?:\w+ )?request\w* ?(?:disk|cpus)\W[^a-z]*(?:\w+ )?(?:exceeds|too (?:hi|la))',
                'request_too_large', codes := policy
            ),
            fault_rule('reason', 'disk (?:is )?full', 'other', codes := policy),
            fault_rule('reason', disk || '.*' || past || '|' || past || '.*' || disk, 'disk', codes := policy),
            fault_rule(
                'reason',
                '(?:no|any) (?:\w+ )?(?:machine|slot|node)s? (?:\w+ )?(?:match|meet|satisf)|unmatchable|never match',
                'no_match', codes := policy
            ),
            fault_rule(
                'reason',
                '(?:held|on hold) (?:for|too|long|over|more)|in (?:the )?(?:hold|held|queue)|idle|wait|transfer'
                || '|efficien|stall|stuck', 'other', codes := policy
            ),
            fault_rule('reason', clock || '.*' || past || '|' || past || '.*' || clock, 'time', codes := policy),
            fault_rule(
                'reason',
                '\b(?:ran|run|runs|running|took) (?:for )?(?:too long|more than|longer|over)|\bjob timed out'
                || '|(?:failed to|did not) (?:complete|finish) (?:with)?in',
                'time', codes := policy
            ),
            fault_rule(
                'reason',
                cores || '.*(?:hours|quota|budget|\blow\b|below|too few|\bunder|less than|wast)',
                'other',
                codes := policy
            ),
            fault_rule(
                'reason', cores || '.*' || past || '|(?:\bmore|' || past || ').*' || cores, 'cpus', codes := policy
            ),
            fault_rule(
                'reason',
                '(?:re)?start(?:s|ed)\b.*(?:times|' || past || ')|' || past || '.*(?:starts|attempts|tries|runs)'
                || '|run ?count', 'restarts', codes := policy
            ),
            fault_rule('reason', 'non-?zero|exit(?:ed with)? ?(?:code|status)', 'held_at_exit', codes := [3, 26]),
            fault_rule('reason', '', 'cpus', codes := [21], subcode := 101),
            fault_rule('reason', '', 'memory', codes := [21], subcode := 102),
            fault_rule('reason', '', 'time', codes := [21], subcode := 103),
            fault_rule('reason', memory, 'memory', codes := [34]),
            fault_rule(
                'reason', '(?:due to|because of) (?:its |high )?(?:virtual )?' || memory, 'memory', codes := policy
            ),
            fault_rule('reason', '(?:due to|because of) (?:its |high )?disk us', 'disk', codes := policy),
            fault_rule('reason', memory, 'if_over_memory', codes := policy),
            fault_rule('reason', disk, 'if_over_disk', codes := policy)
        ] as in_order
    from parts
)

select generate_subscripts(in_order, 1) as place, unnest(in_order, recursive := true) from rules
