-- One row per regular expression that recognises a fault in a hold or removal reason written by a site or user.
-- The reason is first put in lower case and stripped of paths, and the first pattern that matches decides. The results
-- names_memory and names_disk mean that the reason only mentions the resource; with_fault then checks the job's usage.
with parts as (
    select
        '(?:memory|\bram\b|\brss\b|\boom\b)' as memory,
        '(?:disk|scratch)' as disk,
        '(?:wall ?(?:clock)?[ -]?time|wall ?clock|run ?-?time|running time|execution time|cpu time|time limit|duration)'
            as clock,
        '(?:exceed|\bover\b|more than|too (?:much|high|long|big|large)|limit|out[ -]of|above|greater|higher|longer|'
        || '\bmax|>)' as past
),

patterns as (
    select
        [
            ['other', 'gpu|cuda|quota|(?:node|machine|host|system) (?:is|was|ran) out of|\bnot (?:a |the )?memory'],
            ['other', memory || '.*' || disk || '|' || disk || '.*' || memory],
            ['other', memory || '.*' || clock || '|' || clock || '.*' || memory],
            ['memory', '(?:request\w*|asked for) too little.*' || memory || '|(?:insufficient|not enough) ' || memory],
            ['memory', '(?:request_?memory|memory request)\w* (?:is |was )?too (?:low|small)'],
            [
                'too_much_memory',
                memory || '.*(?:ask for less|request less|lower|reduce your request|wast|too (?:low|little))'
            ],
            [
                'too_much_memory',
                '(?:\bunder\b|under-?u[st]|too little|less than|wast|over-?request|us\w+ only).*' || memory
            ],
            ['too_much_memory', memory || ' (?:usage|use|used) .*(?:below|less than|\bunder\b)'],
            ['too_much_memory', '(?:request\w*|ask\w* for) (?:far |much )?(?:too much|more) ' || memory],
            [
                'too_much_memory',
                '^\W*(?:\w+ )?(?:request\w* ?memory|memory request)\W[^a-z]*(?:\w+ )?(?:exceeds|too (?:hi|la))'
            ],
            ['memory', memory || '.*' || past || '|' || past || '.*' || memory || '|\boom\b'],
            ['other', 'request\w* ?disk\W[^a-z]*(?:\w+ )?(?:exceeds|too )|disk (?:is )?full'],
            ['disk', disk || '.*' || past || '|' || past || '.*' || disk],
            ['other', '(?:held|on hold) (?:for|too|long|over|more)|in (?:the )?(?:hold|queue)'],
            ['other', 'idle|wait|proxy|credential|transfer'],
            ['time', clock || '.*' || past || '|' || past || '.*' || clock],
            ['time', '\b(?:ran|run|runs|running|took) (?:for )?(?:too long|more than|longer|over)'],
            ['names_memory', memory],
            ['names_disk', disk]
        ] as pairs
    from parts
),

numbered as (
    select unnest(pairs) as pair, generate_subscripts(pairs, 1) as place from patterns
)

select place, pair[1] as fault, pair[2] as pattern from numbered
