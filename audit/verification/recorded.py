"""Checks on rounds dealt by hand that need another entry, which may lie in any segment."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Struct

from housebook.audit.controls import rounds
from housebook.audit.controls.results import recompute_result, recorded_meter
from housebook.audit.controls.standing import Sequel, Standing, sequels_of
from housebook.audit.controls.state import OnViolation, State, ignore
from housebook.audit.log import layout
from housebook.audit.log.entries import (
    AnyEntry,
    CorrectionProposed,
    Decision,
    RoundDecided,
    RoundPaid,
    RoundProposal,
    RoundStarted,
    table_of,
)
from housebook.audit.log.reader import Log
from housebook.audit.log.records import start_and_end
from housebook.audit.verification.storage import Storage
from housebook.engine.rules import Rules


class LateSequel(Struct):
    """An entry about a recorded round of an earlier log."""

    origin: str
    round: str
    entry: Sequel


def check_number(storage: Storage, started: RoundStarted, number: str, flag: OnViolation) -> None:
    first = layout.first_with_number(storage.connection, table_of(started.round), number)
    if first and first[0] < started.seq:
        flag("number_recorded", f"The table's number {number} was already recorded, as {first[1]}.")


def check_sequel(
    storage: Storage, rules: Mapping[str, Rules], entry: RoundPaid | CorrectionProposed, flag: OnViolation
) -> None:
    """Against its round, as that stood before it. What is wrong with an earlier entry is found there."""
    about = partial(storage.about, before=entry.seq)
    standing = standing_of(about(entry.round), rules)
    if standing is None:
        flag("no_such_round", f"No sound round {entry.round} was recorded before this entry.")
        return
    for earlier in sequels_of(entry.round, about):
        standing.follow(earlier, ignore)
    standing.follow(entry, flag)


def standing_of(entries: Sequence[AnyEntry], rules: Mapping[str, Rules]) -> Standing | None:
    """A recorded round as it ended, from the entries that are filed under it."""
    started, ended = start_and_end(entries)
    if not (started and started.by_hand and ended and (its_rules := rules.get(started.rules))):
        return None
    if (round := rounds.begin(its_rules, started, ignore)) is None:
        return None
    for decided in (it for it in entries if isinstance(it, RoundDecided)):
        rounds.advance(its_rules, round, decided, ignore)
    result = recompute_result(its_rules, round, ended, recorded_meter(ended), None, ignore)
    return Standing.of(its_rules, started, round.play, ended, result) if result else None


def to_earlier_log(state: State, entry: AnyEntry) -> LateSequel | None:
    if not isinstance(entry, Sequel):
        return None
    change = state.changes.get(entry.change) if isinstance(entry, Decision) else None
    about = change.proposal if change else entry
    return (
        LateSequel(about.origin, about.round, entry)
        if isinstance(about, RoundPaid | RoundProposal) and about.origin
        else None
    )


def late_faults(
    log: Log, between: Sequence[LateSequel], sequels: Sequence[LateSequel]
) -> list[tuple[LateSequel, str, str]]:
    """`log` holds their rounds, and `between` is what the logs since then had added to those."""
    faults, standings = list[tuple[LateSequel, str, str]](), dict[str, Standing | None]()

    def note(sequel: LateSequel, code: str, message: str) -> None:
        faults.append((sequel, code, message))

    for sequel in sequels:
        if (name := sequel.round) not in standings:
            entries = log.about(name)
            rules = {it.rules: log.rules(it.rules) for it in entries if isinstance(it, RoundStarted)}
            standing = standings[name] = standing_of(entries, rules)
            for earlier in (*sequels_of(name, log.about), *(it.entry for it in between if it.round == name)):
                if standing:
                    standing.follow(earlier, ignore)
        if standing := standings[name]:
            standing.follow(sequel.entry, partial(note, sequel))
        else:
            note(sequel, "no_such_round", f"The log {sequel.origin} has no such recorded round.")
    return faults
