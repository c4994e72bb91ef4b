-- Whole seconds from one time to a later one; NULL if they are in the wrong order.
create macro seconds_between(earlier, later) as
case when later >= earlier then (epoch_us(later) - epoch_us(earlier)) // 1000000 end
