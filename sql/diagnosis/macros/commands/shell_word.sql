-- Text quoted, if necessary, so that a shell reads it as one word.
create macro shell_word(word) as
case when regexp_full_match(word, '[\w@%+=:,./-]+') then word else '''' || replace(word, '''', '''\''''') || '''' end
