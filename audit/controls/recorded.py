"""Controls on a round that was dealt by hand. Its entries are made together, so it is never left open.

Cards and payouts are checked by `audit.controls.results`, as a seeded round's are.
"""

from contextlib import suppress
from functools import lru_cache

from housebook.audit.controls import payments, rounds
from housebook.audit.controls.state import OnViolation, OpenRound, State
from housebook.audit.controls.tables import MAX_LATE_DAYS, earliest_deal, no_such_table, outside_table_limits
from housebook.audit.log.entries import (
    HOUSE,
    AnyEntry,
    Breach,
    ByHand,
    RoundDecided,
    RoundEnded,
    RoundSettled,
    RoundStarted,
    Table,
    table_of,
)
from housebook.audit.log.times import milliseconds
from housebook.engine.errors import Refusal
from housebook.engine.round import Stake
from housebook.engine.rules import Rules
from housebook.games.by_hand import limits_broken

_earliest_deal = lru_cache(maxsize=4)(earliest_deal)  # rounds that are recorded together share their time


def table_when_dealt(state: State, name: str, dealt_at: str, now: str) -> Table:
    """Its rules, limits and status then. Whatever stops a round from being recorded there is refused."""
    if name not in state.tables:
        raise Refusal("no_such_table", no_such_table(state, name))
    if not (periods := state.hand_tables.get(name)):
        message = f"The table {name} is dealt from a seed, so it takes no recorded round."
        raise Refusal("wrong_dealing", f"{message} That needs rules with `dealt: by_hand`.")
    if dealt_at > now:
        raise Refusal("time_in_future", f"The round cannot have been dealt at {dealt_at}: it is now {now}.")
    if dealt_at < _earliest_deal(now):
        message = f"The round was dealt at {dealt_at}, and may be recorded {MAX_LATE_DAYS} days late at most."
        raise Refusal("too_late", message)
    # After the clock has stepped back, a round of this moment still belongs to the table as it stands.
    begun = (it.table for it in reversed(periods) if it.since <= dealt_at or dealt_at == now)
    if (table := next(begun, None)) is None:
        message = f"At {dealt_at}, {name} was not dealt by hand. It has such rules from {periods[0].since}."
        raise Refusal("no_rules_then", message)
    if table.status == "closed":
        raise Refusal("table_closed", f"The table {name} was closed when this round was dealt.")
    if name in state.open_rounds:
        raise Refusal("round_open", f"{state.open_rounds[name].started.round} is still open at this table.")
    return table


def breaches(name: str, table: Table, rules: Rules, stakes: tuple[Stake, ...]) -> dict[Breach, str]:
    """What makes a round irregular, each kind with its first case in words."""
    found: dict[Breach, str] = {}
    if table.ante and (outside := outside_table_limits(name, table, rules, stakes)):
        found["ante_outside_limits"] = outside.message
    for refusal in limits_broken(rules, stakes):
        kind: Breach = "ante_outside_limits" if refusal.code.startswith("ante") else "side_bet_outside_limits"
        found.setdefault(kind, refusal.message)
    if table.status == "suspended":
        found["table_suspended"] = f"The table {name} was suspended when this round was dealt."
    return found


def started(state: State, entry: RoundStarted, by_hand: ByHand, flag: OnViolation) -> None:
    name, _, digits = entry.round.rpartition("-")
    number, rules = int(digits), state.rules.get(entry.rules)
    if rules is None:
        flag("unknown_rules", f"The log holds no rules with the hash {entry.rules[:64]}.")
    if state.changes and any(name in proposal.replaces for proposal in state.due(entry.time)):
        flag("change_overdue", f"An approved change was due at {name}, and had not been applied.")
    if number != state.rounds.get(name, 0) + 1:
        flag("round_number", f"The next round is {name}-{state.rounds.get(name, 0) + 1}, not {entry.round}.")
    round = rounds.begin(rules, entry, flag) if rules else None
    if fault := _fault(state, entry, by_hand, rules if round else None):
        flag(fault.code, fault.message)
    elif by_hand.dealt_at != entry.time:
        late_ms = milliseconds(entry.time) - milliseconds(by_hand.dealt_at)
        state.latest_by = max(state.latest_by, late_ms // 1000 + 1)
    state.rounds[name] = number
    if round:
        state.open_rounds[name], state.to_settle = round, entry.round


def _fault(state: State, entry: RoundStarted, by_hand: ByHand, rules: Rules | None) -> Refusal | None:
    name, boxes = table_of(entry.round), [box for box in by_hand.boxes if box]
    try:
        milliseconds(by_hand.dealt_at)
        table = table_when_dealt(state, name, by_hand.dealt_at, entry.time)
    except Refusal as refusal:
        return refusal
    except ValueError:  # a time's pattern lets 30 February through
        return Refusal("bad_time", f"{by_hand.dealt_at} is no time.")
    if (table.tenure.rules, table.tenure.change) != (entry.rules, entry.change):
        return Refusal(
            "unapproved_rules", f"The round names rules that were not in force at {name} when it was dealt."
        )
    if by_hand.boxes and (len(by_hand.boxes) != len(entry.seats) or not 0 < len(boxes) == len(set(boxes))):
        return Refusal("bad_box", "Each seat has a box of its own, or none.")
    # Otherwise `begin` has checked all that could be irregular.
    if rules and (by_hand.irregular or table.status != "open" or table.ante):
        with suppress(Refusal):
            found = tuple(sorted(breaches(name, table, rules, entry.seats)))
            if (by_hand.irregular.kinds if by_hand.irregular else ()) != found:
                named = ", ".join(found) or "none"
                return Refusal(
                    "irregularity_mismatch", f"The round does not name its irregularities: {named}."
                )
    return None


def goes_on(state: State, entry: AnyEntry, flag: OnViolation) -> bool:
    """For the entry after one that left a round to settle. True if it is that round's, and is now applied."""
    round = state.open_rounds.get(table_of(state.to_settle or ""))
    if round and round.started.by_hand:
        if isinstance(entry, RoundDecided | RoundEnded) and entry.round == state.to_settle:
            _follow(state, round, entry, flag)
            return True
        flag("round_not_settled", f"The entries of {state.to_settle} break off before its end.")
    elif state.next_prize:
        if type(entry) is not type(state.next_prize):
            flag("prize_not_held", f"{state.to_settle} won a jackpot prize, which was not put to a manager.")
            state.next_prize = None
    else:
        flag("round_not_settled", f"Every seat of {state.to_settle} had decided, but it was not settled.")
    return False


def _follow(state: State, round: OpenRound, entry: RoundDecided | RoundEnded, flag: OnViolation) -> None:
    started = round.started
    rules, by = state.rules[started.rules], HOUSE if type(entry) is RoundSettled else started.by
    if (entry.by, entry.time, entry.request) != (by, started.time, None):
        flag("wrong_role", "The entries of a recorded round are made together, by whoever recorded it.")
    if type(entry) is RoundDecided:
        rounds.advance(rules, round, entry, flag)
    elif isinstance(entry, RoundEnded):
        rounds.ended(state, entry, flag)
        payments.round_ended(state, rules, started, entry)
