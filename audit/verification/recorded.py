"""Checks on rounds dealt by hand that need another entry, which may lie in any segment."""

from collections.abc import Mapping, Sequence
from functools import partial

from housebook.audit.controls import rounds
from housebook.audit.controls.results import recompute_result, recorded_meter
from housebook.audit.controls.standing import Standing, sequels_of
from housebook.audit.controls.state import OnViolation, ignore
from housebook.audit.log import layout
from housebook.audit.log.entries import (
    AnyEntry,
    CorrectionProposed,
    RoundDecided,
    RoundEnded,
    RoundPaid,
    RoundStarted,
    table_of,
)
from housebook.audit.verification.storage import Storage
from housebook.engine.rules import Rules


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
    started = next((it for it in entries if isinstance(it, RoundStarted)), None)
    ended = next((it for it in entries if isinstance(it, RoundEnded)), None)
    if not (started and started.by_hand and ended and (its_rules := rules.get(started.rules))):
        return None
    if (round := rounds.begin(its_rules, started, ignore)) is None:
        return None
    for decided in (it for it in entries if isinstance(it, RoundDecided)):
        rounds.advance(its_rules, round, decided, ignore)
    result = recompute_result(its_rules, round, ended, recorded_meter(ended), None, ignore)
    return Standing.of(its_rules, started, round.play, ended, result) if result else None
