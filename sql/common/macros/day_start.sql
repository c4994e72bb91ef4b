-- The instant at which a day begins. In a time zone whose clocks go back at 01:00, midnight comes twice. This returns
-- the first, whereas a plain cast would return the second.
create macro day_start(its_day) as case
    when (its_day::date::timestamptz - interval 1 hour)::date = its_day::date
        then its_day::date::timestamptz - interval 1 hour
    else its_day::date::timestamptz
end
