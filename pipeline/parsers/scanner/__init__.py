"""The loops over every byte and line of ads and event logs. Numba compiles them, unless the input is small."""
