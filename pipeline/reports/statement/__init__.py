"""A month's use and charges: its figures, its wording, and its layouts for the terminal and as a page."""
