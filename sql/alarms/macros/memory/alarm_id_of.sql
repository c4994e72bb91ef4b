-- The id of an alarm, which is the same in every run. The subject is a user's text, so it goes in as a digest, and the
-- id can be typed in a shell.
create macro alarm_id_of(its_kind, its_subject) as concat(its_kind, '-', left(md5(coalesce(its_subject, '')), 8))
