-- A row of the view fault_rules, which explains the arguments.
create macro fault_rule(reads, pattern, fault, codes := null, subcode := null) as
{ 'reads': reads, 'pattern': pattern, 'fault': fault, 'codes': codes::integer[], 'subcode': subcode::integer }
