"""Controls on a log's beginning and end, and on what one log hands to the next."""

from msgspec.structs import replace

from housebook.audit.controls.authority import check_role
from housebook.audit.controls.staff import active_admins
from housebook.audit.controls.state import OnViolation, State
from housebook.audit.controls.tables import sound_rules
from housebook.audit.log.entries import (
    HOUSE,
    Access,
    AnyEntry,
    Follows,
    LogCarried,
    LogClosed,
    LogCreated,
    LogUpgraded,
)
from housebook.audit.log.notes import Verifier, open_checkpoint, origin_of_key
from housebook.audit.log.times import Calendar
from housebook.engine.errors import Refusal


def check_place(state: State, entry: AnyEntry, flag: OnViolation) -> None:
    if state.successor_key:
        successor = origin_of_key(state.successor_key)
        flag(
            "log_closed",
            f"This log was rolled over and takes no more entries. Use its successor, {successor}.",
        )
    if entry.seq == 0 and not isinstance(entry, LogCreated):
        flag("misplaced_entry", "Entry 0 must create the log.")
    if entry.seq == 1 and state.created and state.created.follows and not isinstance(entry, LogCarried):
        flag("misplaced_entry", "Entry 1 must carry over from the log that this one follows.")


def created(state: State, entry: LogCreated, flag: OnViolation) -> None:
    if entry.seq != 0:
        flag("misplaced_entry", "Only entry 0 creates the log.")
        return
    try:
        Calendar(entry.timezone, entry.day_starts)
        if Verifier.parse(entry.verifier_key).name != entry.origin:
            raise Refusal("bad_key", "the key is not named after the log's origin")
        if entry.follows:
            _check_follows(entry.follows)
    except Refusal as refusal:
        flag("bad_first_entry", f"Entry 0 is not sound: {refusal}")
    state.created = entry


def _check_follows(follows: Follows) -> None:
    verifier = Verifier.parse(follows.verifier_key)
    if open_checkpoint(follows.head, verifier).origin != follows.origin:
        raise Refusal("bad_note", "the head that it follows belongs to another log")
    if (follows.gap == "known") != (follows.lost_head is not None):
        raise Refusal("bad_note", "a known gap, and no other, names the head that was lost")
    if follows.lost_head is not None:
        open_checkpoint(follows.lost_head, verifier)


def carried(state: State, entry: LogCarried, flag: OnViolation) -> None:
    follows = state.created.follows if state.created else None
    if entry.seq != 1 or follows is None:
        flag("misplaced_entry", "Only entry 1 of a log that follows another can carry over.")
        return
    carried = entry.carried
    if carried.earlier_logs[-1:] != (follows.origin,):
        flag("unknown_origin", "What is carried over does not come from the log that entry 0 names.")
    state.earlier_logs = carried.earlier_logs
    state.users, state.tokens = dict(carried.users), dict(carried.tokens)
    state.access = carried.access or Access()
    if entry.recovered_admin:  # the second factors were lost with the passwords
        state.access = replace(state.access, enrolled=())
    state.tables, state.meters = dict(carried.tables), dict(carried.meters)
    state.hand_tables, state.balances = dict(carried.hand_tables), dict(carried.balances)
    state.changes = {change.proposal.change: change for change in carried.changes.values()}
    state.changes_made, state.adjustments_made = carried.changes_made, carried.adjustments_made
    state.complaints = {it.opened.complaint: it for it in carried.complaints.values()}
    state.complaints_made = carried.complaints_made
    state.rounds, state.rounds_before = dict(entry.last_rounds or {}), dict(entry.last_rounds or {})
    state.rules = {
        digest: rules for digest, rules in carried.rules.items() if sound_rules(digest, rules, flag)
    }
    if entry.by != HOUSE:
        check_role(state, entry.by, ("admin",), flag)
    if (entry.by == HOUSE) != (entry.recovered_admin in active_admins(state)):
        flag("wrong_role", "A rollover is made by an admin, or else names the admin whose password it set.")


def closed(state: State, entry: LogClosed, flag: OnViolation) -> None:
    if state.open_rounds:
        rounds = ", ".join(sorted(round.started.round for round in state.open_rounds.values()))
        flag("round_open", f"Finish or void the open rounds first: {rounds}.")
    elif state.shifts:
        flag("shift_unrevealed", "The log was closed without revealing every shift's key.")
    try:
        Verifier.parse(entry.successor_key)
    except Refusal as refusal:
        flag(refusal.code, f"The successor's key is not sound: {refusal}.")
    state.successor_key = entry.successor_key


def upgraded(state: State, entry: LogUpgraded, flag: OnViolation) -> None:
    if entry.layout <= state.layout:
        flag("misplaced_entry", f"The log already has layout {state.layout}.")
    state.layout = entry.layout


def wrong_version(entry: AnyEntry, needed: int, flag: OnViolation) -> None:
    """A higher `v` than its content needs may be a later version's, which knows something that we do not."""
    if entry.v > needed:
        flag("newer_format", f"The entry says that it needs format {entry.v}.")
    else:
        flag("wrong_version", f"The entry says that format {entry.v} holds it, but it needs format {needed}.")
