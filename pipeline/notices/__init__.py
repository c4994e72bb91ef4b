"""Mails that tell each user what to do about their own jobs."""
