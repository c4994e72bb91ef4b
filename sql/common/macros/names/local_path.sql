-- A path as it is on its own machine: /home/x.dag for ap1:/home/x.dag.
create macro local_path(its_path) as regexp_replace(its_path, '^[^/:]+:/', '/')
