-- An absolute path of a machine, as the warehouse has it: ap1:/home/x.dag. NULL stands for this machine.
create macro path_on(its_machine, its_path) as
case when its_machine is not null and its_path like '/%' then its_machine || ':' || its_path else its_path end
