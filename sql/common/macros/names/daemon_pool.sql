-- The pool's name in the label of its collector; NULL for a saved dump.
create macro daemon_pool(its_path) as case when its_path like 'collector:%' then its_path[11:] end
