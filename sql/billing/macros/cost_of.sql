-- Hours times a price, as an exact decimal. The hours are taken to a millionth, and unknown hours cost nothing.
create macro cost_of(hours, price) as coalesce(hours, 0)::decimal(20, 6) * price
