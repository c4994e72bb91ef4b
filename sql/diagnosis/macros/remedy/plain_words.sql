-- A message as fault_rules reads it. It is in lower case, and has lost whatever a user may have named freely: paths,
-- file names, arguments and quoted names. A URL becomes <url>. Of numbers, only errnos and common HTTP statuses stay,
-- so that few distinct texts are left to try the rules on.
create macro plain_words(message) as trim(
    message.lower()
    .regexp_replace ('(?s)^the .*? expression ''.*'' evaluated to true.*', 'a policy expression')
    .regexp_replace ('\S*x509up_\S*', 'x509 proxy', 'g')
    .regexp_replace ('((?:from|to) file|with arguments) (?:/|[^x]).*?: \(errno', '\1 (errno', 'g')
    .regexp_replace (' /cvmfs/? ', ' cvmfs ', 'g')
    .regexp_replace ('\S+://\S*', '<url>', 'g')
    -- Two plain words with a slash between them, as in "Memory/limit", are no path.
    .regexp_replace ('(^|\s)([a-z]+)/([a-z]+)([\s:]|$)', '\1\2 \3\4', 'g')
    .regexp_replace ('\S*[/\\@]\S*|\S+\.[a-z]\w{0,5}\b|\B''[^''\s]*''\B|"[^"\s]*"', ' ', 'g')
    .regexp_replace ('(errno)\W{1,2}(\d)', '\1 \2', 'g')
    .regexp_replace ('(errno \d+|\b(?:40[134]|429|50[0234])\b|x509)|\d+', '\1', 'g')
)
