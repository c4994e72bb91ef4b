"""Logs, history files and saved ads: find them, and read what is new in each."""
