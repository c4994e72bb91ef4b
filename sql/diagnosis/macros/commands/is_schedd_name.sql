-- Whether HTCondor's tools can find a schedd by this name. One that only a log knows may be called by its IP address,
-- or HOST:PORT.
create macro is_schedd_name(its_schedd) as
coalesce(regexp_full_match(its_schedd, '\w[\w.@-]*') and regexp_matches(its_schedd, '[A-Za-z]'), false)
