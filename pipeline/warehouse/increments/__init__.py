"""What keeps the cost of a night from growing with the archive."""
