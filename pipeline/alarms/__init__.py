"""Remember each run's alarms, silence them, and tell people of them."""
