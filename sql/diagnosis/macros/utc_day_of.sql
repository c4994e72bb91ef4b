-- The day of a time in UTC, counted from 1970. Unlike a cast to a date, it does not depend on the time zone.
create macro utc_day_of(moment) as epoch_us(moment) // 86400000000
