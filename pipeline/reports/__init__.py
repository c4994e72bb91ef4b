"""Lay out what views return: for a terminal, as JSON or CSV, and as one HTML page."""
