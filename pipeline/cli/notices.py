"""The command that writes to users."""

from pathlib import Path

import click

from ..errors import PARTIAL, Failure
from ..reports.formats import counted
from . import options
from .options import command, complain, say


@command(
    click.option("--send", "is_sending", is_flag=True, help="Send the mails, and record that."),
    click.option("--owner", metavar="NAME", help="Only this owner's mail."),
    click.option("--group", metavar="NAME", help="Only the mails of owners who have had jobs in this group."),
)
def notices(is_sending: bool, owner: str | None, group: str | None, data: Path, config: Path | None) -> int:
    """Write one mail for each user who has something to do, as outbox/OWNER.eml in the data folder.

    Nothing is sent without --send. A topic that was sent is not repeated within 7 days.

    \b
    Example: condorlake notices --send
    """
    settings = options.settings_from(config)
    from ..notices import outbox

    outcome = outbox.run(data, settings, owner, is_sending, group)
    for warning in outcome.warnings:
        complain(warning, "warning")
    for draft in outcome.drafts:
        to, subject = draft.message["To"], draft.message["Subject"]
        if draft.error:
            complain(f"not sent to {to}: {draft.error}")
        else:
            say(f"Sent to {to}: {subject}" if is_sending else f"{draft.file}: to {to}: {subject}")
    unsent = sum(draft.error is not None for draft in outcome.drafts)
    if not outcome.drafts:
        say("No mail is due.")
    elif not is_sending:
        say(f"Wrote {counted(len(outcome.drafts), 'mail')}, and sent none; --send sends them.")
    elif unsent:
        complain(f"{counted(unsent, 'mail')} of {len(outcome.drafts)} not sent; the next `notices --send` tries again")
        return Failure.exit_status if unsent == len(outcome.drafts) else PARTIAL
    return 0
