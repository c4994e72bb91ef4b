"""Address a letter, and hand it to sendmail or an SMTP server."""

import getpass
import hashlib
import os
import re
import shutil
import smtplib
import ssl
import subprocess
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate
from urllib.parse import unquote, urlsplit

from ..config import DOMAIN, MAILBOX, Notices
from .letter import Letter

_TIMEOUT_SECONDS = 60
_LONGEST_LINE = 998  # that mail may carry, in bytes


class NotSent(Exception):
    """The mail was not taken."""


class Unreachable(NotSent):
    """No mail can be handed over just now."""


def address_of(owner: str, settings: Notices) -> str | None:
    """None if the name, which comes from a job's ad, is not a plain one or leads outside the configured domains."""
    if not (found := re.fullmatch(rf"{MAILBOX}(?:@({DOMAIN}))?", owner)):
        return None
    if owner in settings.addresses:
        return settings.addresses[owner]
    if found[1]:
        return owner if found[1].lower() in map(str.lower, settings.domains) else None
    return "@".join([owner, *settings.domains[:1]])


def compose(letter: Letter, address: str, settings: Notices) -> EmailMessage:
    mail = EmailMessage()
    mail["From"] = sender = settings.sender or "@".join([getpass.getuser(), *settings.domains[:1]])
    mail["To"], mail["Subject"], mail["Date"] = address, letter.subject, formatdate(localtime=True)
    # If a server took the mail but its answer was lost, the same id lets the reader's mailbox drop the second copy.
    digest = hashlib.sha256(f"{address} {letter.text}".encode()).hexdigest()[:32]
    mail["Message-ID"] = f"<{digest}@{sender.partition('@')[2] or 'localhost'}>"
    mail["Auto-Submitted"] = "auto-generated"
    # A command must stay on one line, also for someone who reads the file in the outbox.
    is_long = max(map(len, letter.text.encode().splitlines())) > _LONGEST_LINE
    mail.set_content(letter.text, cte="quoted-printable" if is_long else "8bit")
    return mail


def _by_sendmail(mail: EmailMessage) -> None:
    if not (program := shutil.which("sendmail", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))):
        raise Unreachable("this machine has no sendmail; name a server in the setting notices.smtp")
    try:
        command = [program, "-i", "--", str(mail["To"])]
        done = subprocess.run(command, input=bytes(mail), capture_output=True, timeout=_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unreachable(f"{program}: {error}") from None
    if done.returncode:
        raise NotSent(f"{program} ended with status {done.returncode}: {done.stderr.decode(errors='replace').strip()}")


def _by_smtp(mail: EmailMessage, url_text: str) -> None:
    url = urlsplit(url_text)
    host, port = url.hostname or "", url.port or 0
    try:
        with closing(
            smtplib.SMTP_SSL(host, port, timeout=_TIMEOUT_SECONDS, context=ssl.create_default_context())
            if url.scheme == "smtps"
            else smtplib.SMTP(host, port, timeout=_TIMEOUT_SECONDS)
        ) as server:
            if url.username:
                if url.scheme == "smtp":  # a password is never sent in the clear
                    server.starttls(context=ssl.create_default_context())
                server.login(unquote(url.username), unquote(url.password or ""))
            try:
                server.send_message(mail)
            except OSError as error:
                raise NotSent(f"{host} did not take it: {error}") from None
            with suppress(OSError):  # the mail has been taken, whatever happens now
                server.quit()
    except (OSError, UnicodeError) as error:
        raise Unreachable(f"the mail server {host}: {error}") from None


def send(mail: EmailMessage, settings: Notices) -> None:
    """Raises NotSent."""
    _by_smtp(mail, settings.smtp) if settings.smtp else _by_sendmail(mail)
