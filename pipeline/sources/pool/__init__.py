"""A live pool: its collector and schedds."""
