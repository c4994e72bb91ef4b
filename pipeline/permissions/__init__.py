"""Who owns a data folder, and who else may read it."""
