"""Build the support bundle of `condorlake gather`: a folder of masked files with a manifest, packed as a tar file."""

import os
import re
import shutil
import signal
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import orjson

from ..errors import Failure
from ..lake import disk
from ..parsers import limits, secrets
from ..parsers.masks import Masks
from ..parsers.text import decode
from ..sources.files import access

DEADLINE_SECONDS = 30
MOST_BYTES = 64 * limits.MIB  # of one file
_SECRET_NAME = re.compile(r"(?i)pass|secret|token|key|cred|auth|(?:^|_)pwd?(?:$|_)")
_NO_SECRET = re.compile(r"(?i)[/$].*|\w+://[^@?]*|true|false|\d{1,6}|required|optional|preferred|never")


class Unavailable(Failure):
    """A file for the bundle could not be obtained. The manifest says why, and the rest is still gathered."""


def run(*command: str) -> str:
    """A command's output. No shell, and a deadline that also ends the command's children."""
    program = shutil.which(command[0], path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/sbin"]))
    if not program:
        raise Unavailable(f"{command[0]} is not installed")
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [program, *command[1:]], stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        try:
            status = process.wait(DEADLINE_SECONDS)
        except subprocess.TimeoutExpired:
            raise Unavailable(f"{command[0]} gave no answer within {DEADLINE_SECONDS} s") from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(max(output.seek(0, os.SEEK_END) - MOST_BYTES, 0))
        text = decode(output.read())
    if status:
        raise Unavailable(f"{command[0]} ended with status {status}: {' '.join(text.split())[:300]}")
    return text


@dataclass
class Bundle:
    folder: Path
    masks: Masks
    included: dict[str, str] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    _values: set[str] = field(default_factory=set)

    def learn_secrets(self, values: dict[str, str], whatever_the_name: bool = False) -> None:
        """Remember the values that look secret, to mask them everywhere: a job may print its environment.

        With `whatever_the_name`, a long value counts as secret even if its name does not suggest that.
        """
        masked, kept = (re.compile(secrets.name_pattern(names)) for names in (self.masks.mask, self.masks.keep))
        for name, value in values.items():
            is_suspect = _SECRET_NAME.search(name) or (whatever_the_name and len(value) >= 8)
            is_choice = re.search(r"(?i)^SEC_.*(?:METHODS|NAME|ISSUER_KEY|_LIST|KEYS)$|DOMAIN$", name)
            is_secret = masked.fullmatch(name) or (is_suspect and not is_choice and not _NO_SECRET.fullmatch(value))
            if is_secret and len(value) >= 4 and not kept.fullmatch(name):
                self._values.add(value)

    def masked(self, text: str) -> str:
        for value in sorted(self._values, key=len, reverse=True):
            text = (
                re.sub(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", secrets.MASK, text)
                if value in text
                else text
            )
        return secrets.mask_file(text, self.masks)

    def add(self, name: str, origin: str, get: Callable[[], str], holds_ads: bool = False) -> bool:
        """Add the file `name` with the text from `get`, unless it is there already. Returns whether it now is.

        `origin` says in the manifest where the text came from. If `get` fails, another origin can be tried.
        """
        if name not in self.included:
            try:
                text = get()
            except (Failure, duckdb.Error, *access.READ_ERRORS) as error:
                earlier = f"{self.missing[name]}; " if name in self.missing else ""
                self.missing[name] = f"{earlier}{origin}: {access.explain(error)}"
                return False
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            masked = self.masked(text)
            (self.folder / name).write_text(secrets.keep_valid(text, masked) if holds_ads else masked, "utf-8")
            self.included[name] = origin
            self.missing.pop(name, None)
        return True

    def add_command(self, name: str, *command: str) -> bool:
        return self.add(name, " ".join(command), lambda: run(*command))

    def pack(self, output: Path) -> None:
        manifest = {
            "included": [{"file": name, "from": self.masked(origin)} for name, origin in self.included.items()],
            "missing": [{"file": name, "why": self.masked(why)} for name, why in self.missing.items()],
        }
        (self.folder / "manifest.json").write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2) + b"\n")
        draft = output.with_name(f".{output.name}.draft")
        try:
            with tarfile.open(draft, "w:gz", compresslevel=6) as archive:
                archive.add(self.folder, re.sub(r"\.(tar\.gz|tgz)$", "", output.name) or "bundle")
            disk.publish(draft, output)
        finally:
            draft.unlink(missing_ok=True)
