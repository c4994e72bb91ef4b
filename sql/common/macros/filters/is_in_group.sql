-- Whether a group is the one named or one of its subgroups, in any letter case: bio takes in bio.lab, but not biochem.
create macro is_in_group(its_group, named) as starts_with(lower(its_group) || '.', lower(named) || '.')
