"""DAG run directories."""
