-- Text as one word of a shell command.
create macro shell_word(word) as
case when regexp_full_match(word, '[\w@%+=:,./-]+') then word else '''' || replace(word, '''', '''\''''') || '''' end
