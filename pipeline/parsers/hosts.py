"""Where a host's name stands in the contact strings of the grid universe."""

# Group 1 is the host or remote schedd in a GridResource or a Globus contact; it is empty for UNKNOWN.
# Ads are read with it in Python, and events in SQL, through the macro grid_host.
GRID_HOST = r"^\s*(?:batch\s.*@|\S+\s+)?(?:\w+://)?(?:(?i:unknown)(?:[\s:/]|$)|(\[[^\]]*\]|[^\s:/]+))"
