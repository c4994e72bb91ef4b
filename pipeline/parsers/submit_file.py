"""The file names that a submit description gives a job."""

import posixpath
import re
from dataclasses import dataclass

_ASSIGNMENT = re.compile(r"(?m)^[ \t]*([+\w.]+)[ \t]*=[ \t]*(.*)$")
_QUEUE = re.compile(r"(?ims)^[ \t]*queue[ \t]+(\d*)[ \t]*([\w, \t]*?)[ \t]*\b(in|from)\b[ \t]*(?:\((.*?)\)|([^\n]*))")
_MACRO = re.compile(r"\$\$?\(([\w.]+)(?::([^()$]*))?\)|\$INT\(([\w.]+)(?:, *(%0?\d?d))?\)|\$F([pdnx]+)\(([\w.]+)\)")
_LONGEST_PATH = 4096


@dataclass(frozen=True)
class Description:
    commands: dict[str, str]
    item_names: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    item_file: str | None = None  # `queue ... from FILE`
    jobs_per_item: int = 1


def parse(text: str) -> Description:
    text = text.replace("\\\n", "")
    commands = {name.lower(): value.strip() for name, value in _ASSIGNMENT.findall(text)}
    queue = _QUEUE.search(text)
    if not queue:
        return Description(commands)
    count, names, how, inline, rest = queue.groups()
    is_list = how.lower() == "in"
    items = re.split(r"[\s,]+" if is_list else r"\s*\n\s*", (inline or (rest if is_list else "")).strip())
    item_file = rest.strip() if rest and not is_list else None
    item_names = tuple(re.findall(r"\w+", names.lower())) or ("item",)
    return Description(commands, item_names, tuple(items), item_file, max(int(count[:9] or 1), 1))


def item_macros(description: Description, items: tuple[str, ...], proc: int) -> dict[str, str]:
    if not description.item_names:
        return {"step": str(proc)}
    row, step = divmod(proc, description.jobs_per_item)
    cells = re.split(r"[\s,]+", items[row], maxsplit=len(description.item_names)) if row < len(items) else []
    if len(description.item_names) == 1 and cells:
        cells = [items[row]]
    values = dict(zip(description.item_names, cells, strict=False))
    return values | {"step": str(step), "row": str(row), "itemindex": str(row)}


def expand(text: str, macros: dict[str, str]) -> str | None:
    """None when a macro's value cannot be known from here."""

    def value(found: re.Match[str]) -> str:
        name, default, integer, pattern, parts, path = found.groups()
        text = macros.get((name or integer or path).lower(), default)
        if text is None or (not name and "$" in text):
            return found[0] if text is None else found[0].replace(integer or path, expand_once(text))
        if integer:
            return (pattern or "%d") % int(text) if re.fullmatch(r"[0-9]{1,18}", text) else found[0]
        if path:
            folder, file = posixpath.split(text)
            stem, suffix = posixpath.splitext(file)
            pieces = {"p": folder and folder + "/", "d": posixpath.basename(folder) + "/", "n": stem, "x": suffix}
            return "".join(piece for letter, piece in pieces.items() if letter in parts)
        return text

    def expand_once(text: str) -> str:
        return text.removeprefix("$(").removesuffix(")")

    for _ in range(16):
        if "$" not in text or len(text) > _LONGEST_PATH:
            break
        text = _MACRO.sub(lambda found: value(found)[:_LONGEST_PATH], text)
    return None if re.search(r"\$\w*\(", text) or len(text) > _LONGEST_PATH else text.strip('"')
