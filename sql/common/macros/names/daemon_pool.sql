-- The name of the pool in a source such as collector:NAME. NULL for any other source, such as a saved file.
create macro daemon_pool(its_path) as case when its_path like 'collector:%' then its_path[11:] end
