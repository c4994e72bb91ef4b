"""DAG files, dagman.out, submit files and what nodes leave behind."""
