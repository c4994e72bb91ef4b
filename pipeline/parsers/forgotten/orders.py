"""The standing orders to forget, and how to find a forgotten name in text without having kept the name."""

import hmac
import re
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from ..text import offsets_of

PREFIX = "forgotten-"  # of every stand-in; the macro is_stand_in knows it too

# A name is found where no such character stands before or after it: in alice_run and /home/alice, but not in alice2.
LETTER = r"[A-Za-z0-9\x80-\U0010ffff]"
_IS_LETTER = np.array([bool(re.match(LETTER, chr(byte))) for byte in range(256)])


class Person(Struct, omit_defaults=True):
    stand_in: str
    # Of the name's bytes: how many they are, and their sum modulo 256. Only words that fit both need to be hashed.
    length: int
    checksum: int
    until: float  # jobs that were submitted later are not covered
    spared: list[str] = []  # other people, groups and places with this name as a part, such as ann.lee for ann
    executions: list[str] = []  # the keys of their DAGs' executions, by which a copy of such a DAG is known
    is_back: bool = False  # a later job has this name, so the name is no longer replaced in other text


class Orders(Struct, omit_defaults=True):
    key: str
    before: float | None = None  # jobs that ended earlier are forgotten
    people: list[Person] = []
    is_unfinished: bool = False  # they have not yet been carried out in every file

    def stand_in(self, name: str) -> str:
        if name.startswith(PREFIX):
            return name
        return PREFIX + hmac.new(self.key.encode(), name.encode(errors="replace"), "sha256").hexdigest()[:12]

    def person(self, name: str) -> Person | None:
        """Whom a name or a stand-in means."""
        stand_in = self.stand_in(name)
        return next((person for person in self.people if person.stand_in == stand_in), None)

    def add(self, name: str, until: float) -> Person:
        earlier, data = self.person(name), name.encode()
        added = Person(self.stand_in(name), len(data), sum(data) % 256, until)
        added.executions = earlier.executions if earlier else []
        self.people = [*(person for person in self.people if person is not earlier), added]
        for person in self.people:
            person.spared = [other for other in person.spared if name != other]
        return added

    def spare(self, name: str, others: Iterable[str]) -> None:
        """Note those of `others` that are longer than this forgotten name, and have it as a word."""
        if person := self.person(name):
            pattern = words([name])
            longer = (other for other in others if other != name and pattern.search(other) and not self.person(other))
            person.spared = sorted({*person.spared, *longer})

    def names_in(self, texts: pa.StringArray | Iterable[str]) -> dict[str, Person]:
        """The forgotten names that stand in these texts as words."""
        if not self.people:
            return {}
        if not isinstance(texts, pa.Array):
            texts = pa.array(["\n".join(texts).encode(errors="replace").decode()])
        ended = pc.binary_join_element_wise(texts.fill_null(""), "", "\n")
        size, longest = int(offsets_of(ended)[-1]), max(person.length for person in self.people)
        if not size:
            return {}
        data = np.concatenate([np.frombuffer(ended.buffers()[2], np.uint8, size), np.zeros(longest, np.uint8)])
        is_letter = _IS_LETTER[data]
        starts = np.flatnonzero(is_letter & ~np.roll(is_letter, 1))
        found = {}
        for length in {person.length for person in self.people}:
            fitting = starts[is_letter[starts + length - 1] & ~is_letter[starts + length]]
            rows = np.lib.stride_tricks.sliding_window_view(data, length)[fitting]
            checksums = [person.checksum for person in self.people if person.length == length]
            rows = rows[np.isin(rows.sum(axis=1, dtype=np.uint8), checksums)]
            for word in set(rows.view(f"V{length}").ravel().tolist()):
                if person := self.person(name := word.decode(errors="replace")):
                    found[name] = person
        return found

    def replacer(self, names: dict[str, Person]) -> Callable[[str], str]:
        """A function that puts their stand-ins in place of these names."""
        stand_ins = {name: person.stand_in for name, person in names.items() if not person.is_back}
        return replacer(stand_ins, [other for person in self.people for other in person.spared])

    def without_names(self, text: str) -> str:
        return self.replacer(self.names_in([text]))(text)


def words(names: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(names, key=len, reverse=True)
    return re.compile(f"(?<!{LETTER})(?:{'|'.join(map(re.escape, longest_first))})(?!{LETTER})")


def replacer(stand_ins: dict[str, str], spared: Iterable[str] = ()) -> Callable[[str], str]:
    if not stand_ins:
        return str
    pattern = words([*stand_ins, *spared])
    return lambda text: pattern.sub(lambda found: stand_ins.get(found[0], found[0]), text)
