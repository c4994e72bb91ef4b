-- The machine in a path such as ap1:/home/x.dag, which came from that machine's lake. NULL for a path of this machine.
create macro path_machine(its_path) as
case when its_path not like '/%' then nullif(regexp_extract(its_path, '^([^/:]+):/', 1), '') end
