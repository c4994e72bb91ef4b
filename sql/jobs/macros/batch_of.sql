-- A name for a group of similar jobs of one owner: their batch name, or else their program.
-- DAGMan gives all nodes of a DAG one batch name, such as my.dag+123, however much they differ. So that is not used.
create macro batch_of(its_name, its_program) as
case when its_name is null or regexp_matches(its_name, '\+\d+$') then parse_filename(its_program) else its_name end
