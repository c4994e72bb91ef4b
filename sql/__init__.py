"""The SQL of the warehouse and of the reports, by subject. docs/sql.md explains the folders and the headers."""
