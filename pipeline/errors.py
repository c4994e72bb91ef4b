"""Errors that a user reads: each names the thing, the cause and the way out."""

PARTIAL = 3  # exit status: a source failed and the rest was published


class Failure(Exception):
    """The work failed and nothing was published."""

    exit_status = 1


class UsageError(Failure):
    """The command line or the settings are wrong."""

    exit_status = 2


class SourceError(Failure):
    """One source could not be read; the others go on."""
