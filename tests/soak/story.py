"""Follow the faults of a soak from night to night: each is new once, continues, ends, and leaves one incident."""

from dataclasses import dataclass, field

from tests.helpers import rows
from tests.soak.days import DAY

_WORDS = {"new": "new", "worse": "worse", "ended": "over"}
_SLACK_SECONDS = 180  # the soak notes a time when it has seen the effect, a little after HTCondor does


@dataclass
class Spell:
    kind: str
    first_night: float
    last_night: float
    over_at: float | None = None  # the night that no longer called for it


def _true_times(life, spell):
    """When a fault began and ended, by what the soak did. Where it touched no job, only the nights can tell."""
    attempts = [attempt for job in life.jobs.all for attempt in job.attempts]
    next_start = min((own.started_at for own in attempts if own.started_at > spell.last_night), default=float("inf"))
    if spell.kind == "dag":
        failures = [at for at in life.failed_dags_at if spell.first_night - DAY < at < spell.last_night]
        began, ended = min(failures), max(failures)
    elif spell.kind == "failure_rate":
        began, ended = life.broken_attempts[0].started_at, life.broken_attempts[-1].ended_at
    elif spell.kind == "unmatchable":
        began = max(submitted for submitted, _ in life.unmatchable if submitted < spell.first_night)
        ended = max(removed or 0 for submitted, removed in life.unmatchable if submitted < spell.last_night)
    else:
        off_at = max(at for at in life.switched_off_at if at < spell.first_night)
        last_move = max((own.ended_at for own in attempts if own.ended_at and own.ended_at <= off_at), default=0)
        was_busy = any(own.outcome == "evicted" and own.ended_at == last_move > off_at - 600 for own in attempts)
        waiting_since = max((at for at, _ in life.unmatchable if at < off_at), default=0)
        began = (
            last_move
            if was_busy
            else spell.first_night
            if spell.kind == "no_machines"
            else max(last_move, waiting_since)
        )
        ended = min(next_start, spell.over_at or 0)
    return began, spell.over_at and ended


@dataclass
class Story:
    spells: list[Spell] = field(default_factory=list)

    def night(self, life, due, news, addresses):
        """`due` are the kinds that tonight calls for, and `news` the rows of `attention --new`."""
        now, lasting, wanted = life.jobs.now(), {spell.kind: spell for spell in self.spells if not spell.over_at}, {}
        for kind in due.keys() | lasting.keys():
            if kind not in lasting:
                self.spells.append(Spell(kind, now, now))
                wanted[kind] = "new"
            elif kind in due:
                if kind == "dag" and max(life.failed_dags_at) > lasting[kind].last_night:
                    wanted[kind] = "worse"
                lasting[kind].last_night = now
            elif kind != "unmatchable" or life.has_machines:  # without machines, nobody can tell
                lasting[kind].over_at, wanted[kind] = now, "ended"

        found = sorted((row["kind"], row["state"]) for row in news if row["urgency"] < 3)
        wrong = [f"news: {found}, where {wanted} are due"] if found != sorted(wanted.items()) else []
        counts = ((list(wanted.values()).count(state), word) for state, word in _WORDS.items())
        titles = ["condorlake: " + ", ".join(f"{count} {word}" for count, word in counts if count)] if wanted else []
        for taken in (inbox.take() for inbox in addresses):
            if [message.partition(".")[0] for message in taken] != titles:
                wrong.append(f"messages: {taken}, where {titles} are due")
        return wrong

    def incidents(self, life, data):
        found = sorted(
            rows(data, "select kind, epoch(began_at), epoch(ended_at) from incidents"), key=lambda row: row[:2]
        )
        wanted = sorted(((spell.kind, *_true_times(life, spell)) for spell in self.spells), key=lambda row: row[:2])

        def agree(one, other):
            return one[0] == other[0] and all(abs((one[at] or 0) - (other[at] or 0)) < _SLACK_SECONDS for at in (1, 2))

        is_right = len(found) == len(wanted) and all(map(agree, found, wanted))
        return [] if is_right else [f"incidents: {found}, where the faults were {wanted}"]
