"""What the files of sql/ define, and how that gets into a database."""
