-- Whether a name stands in for that of a person who has been forgotten. Python makes such names.
create macro is_stand_in(its_name) as coalesce(its_name like 'forgotten-%', false)
