"""Controls on rounds: where and under which rules one starts, and the order of what follows.

Nothing here needs a card. Cards and payouts are checked by `audit.controls.results`, once the seed is logged.
"""

import re

from housebook import games
from housebook.audit.controls.state import OnViolation, OpenRound, State, meter_key
from housebook.audit.controls.tables import no_such_table, outside_table_limits
from housebook.audit.log.entries import (
    MAX_PLAYER_CHARACTERS,
    RoundDecided,
    RoundEnded,
    RoundStarted,
    RoundVoided,
    table_of,
)
from housebook.audit.log.times import later
from housebook.engine.errors import Refusal
from housebook.engine.round import RoundState, Stake
from housebook.engine.rules import Rules
from housebook.engine.shuffle import CLIENT_SEED_BYTES
from housebook.games.by_hand import limits_broken
from housebook.games.table import game_of


def started(state: State, entry: RoundStarted, flag: OnViolation) -> None:
    name, _, digits = entry.round.rpartition("-")
    number = int(digits)
    check_table_ready(state, name, flag)
    table = state.tables.get(name)
    if table and (table.tenure.rules != entry.rules or table.tenure.change != entry.change):
        flag("unapproved_rules", f"The round names rules or an approval that were not in force at {name}.")
    if state.changes and any(name in proposal.replaces for proposal in state.due(entry.time)):
        flag("change_overdue", f"An approved change was due at {name}, but the round has the old rules.")
    if number != state.rounds.get(name, 0) + 1:
        flag("round_number", f"The next round is {name}-{state.rounds.get(name, 0) + 1}, not {entry.round}.")
    shift = state.shifts.get(entry.shift)
    if shift is None or entry.shift != state.shift:
        flag("wrong_shift", f"Shift {entry.shift} is not the latest, or its key was already revealed.")
    elif entry.time >= shift.expires:
        flag("shift_overdue", f"Shift {entry.shift} was more than a day old.")
    rules = state.rules.get(entry.rules)
    if rules is None:
        flag("unknown_rules", f"The log holds no rules with the hash {entry.rules[:64]}.")
    elif table and table.ante and (outside := outside_table_limits(name, table, rules, entry.seats)):
        flag(outside.code, outside.message)
    round = begin(rules, entry, flag) if rules else None
    state.rounds[name] = number
    if shift:
        shift.rounds += 1
    if round:
        state.open_rounds[name] = round
        if round.play.turn is None:  # a game with no decisions
            state.to_settle = entry.round


def check_table_open(state: State, name: str, flag: OnViolation) -> None:
    table = state.tables.get(name)
    if table is None:
        flag("no_such_table", no_such_table(state, name))
    elif table.status != "open":
        flag(f"table_{table.status}", f"The table {name} is {table.status}, so no round can start.")


def check_table_ready(state: State, name: str, flag: OnViolation) -> None:
    check_table_open(state, name, flag)
    if name in state.open_rounds:
        flag("round_open", f"{state.open_rounds[name].started.round} is still open at this table.")


def opening_play(
    rules: Rules, stakes: tuple[Stake, ...], client_seed: str, any_stake: bool = False
) -> RoundState:
    for stake in stakes:
        if not 0 < len(stake.player) <= MAX_PLAYER_CHARACTERS:
            raise Refusal("bad_player", f"A player's reference has 1 to {MAX_PLAYER_CHARACTERS} characters.")
        if stake.reference is not None and not 0 < len(stake.reference) <= MAX_PLAYER_CHARACTERS:
            raise Refusal("bad_reference", f"A seat's reference has 1 to {MAX_PLAYER_CHARACTERS} characters.")
    if client_seed and len(client_seed.encode(errors="replace")) > CLIENT_SEED_BYTES:
        raise Refusal("bad_client_seed", f"A client seed has at most {CLIENT_SEED_BYTES} bytes.")
    if any_stake:
        limits_broken(rules, stakes)
        return game_of(rules).start(rules, stakes)
    return games.start(rules, stakes)


def _check_dealing(rules: Rules, entry: RoundStarted, flag: OnViolation) -> None:
    if not rules.by_hand:
        flag(
            "wrong_dealing",
            "These rules are dealt from a seed, so a round needs a commitment and is never recorded.",
        )
    elif not entry.by_hand or entry.commitment or entry.shift or entry.client_seed:
        flag("wrong_dealing", "These rules are dealt by hand, so a round is recorded, with no shift or seed.")


def begin(rules: Rules, entry: RoundStarted, flag: OnViolation) -> OpenRound | None:
    if entry.by_hand or rules.by_hand or not entry.commitment:
        _check_dealing(rules, entry, flag)
    try:
        any_stake = bool(entry.by_hand and entry.by_hand.irregular)
        play = opening_play(rules, entry.seats, entry.client_seed, any_stake)
    except Refusal as refusal:
        flag(refusal.code, refusal.message)
        return None
    if entry.positions != games.opening_plan(rules, len(entry.seats)).positions:
        flag("wrong_position", "The hands are not logged at the deck positions that the rules deal from.")
    return OpenRound(entry, play, entry.seq, entry.time)


def decided(state: State, entry: RoundDecided, flag: OnViolation) -> None:
    if round := open_round(state, entry.round, flag):
        advance(state.rules[round.started.rules], round, entry, flag)
        if round.play.turn is None:
            state.to_settle = entry.round


def advance(rules: Rules, round: OpenRound, entry: RoundDecided, flag: OnViolation) -> None:
    check_link(round, entry, flag)
    move = entry.move
    if entry.automatic and not (
        rules.timeout
        and not rules.by_hand
        and move == games.timeout_move(rules, round.play)
        and entry.time >= later(round.last_time, rules.timeout.seconds)
    ):
        flag("wrong_timeout", "An automatic decision came early, or is not the one that the rules state.")
    if entry.position != (round.play.dealt if entry.places else None):
        flag("wrong_position", "The new cards are not logged at the next position of the deck.")
    try:
        round.play = games.decide(rules, round.play, move)
    except Refusal as refusal:
        flag(refusal.code, refusal.message)
    round.last_seq, round.last_time = entry.seq, entry.time


def ended(state: State, entry: RoundEnded, flag: OnViolation) -> None:
    if round := open_round(state, entry.round, flag):
        check_end(round, entry, flag)
        del state.open_rounds[table_of(entry.round)]
        if entry.result.meter and (key := meter_key(state.rules[round.started.rules])):
            state.meters[key] = entry.result.meter.after


def check_end(round: OpenRound, entry: RoundEnded, flag: OnViolation) -> None:
    check_link(round, entry, flag)
    if type(entry) is RoundVoided:
        if round.play.turn is None and not round.started.by_hand:  # a miscount may show only at the end
            flag("void_after_finish", "The round was voided although every seat had decided.")
    elif round.play.turn is not None:
        flag("settled_early", f"The round was settled before seat {round.play.turn} had decided.")


def check_link(round: OpenRound, entry: RoundDecided | RoundEnded, flag: OnViolation) -> None:
    if entry.prev != round.last_seq:
        flag("broken_link", f"It follows entry {round.last_seq} of its round, but names {entry.prev}.")


def open_round(state: State, round_id: str, flag: OnViolation) -> OpenRound | None:
    round = state.open_rounds.get(table_of(round_id))
    if round and round.started.round == round_id:
        return round
    refusal = not_open(state, round_id)
    flag(refusal.code, refusal.message)
    return None


def not_open(state: State, round_id: str) -> Refusal:
    table, _, number = round_id.rpartition("-")
    if re.fullmatch("[1-9][0-9]{0,14}", number) and int(number) <= state.rounds.get(table, 0):
        return Refusal("round_not_open", f"{round_id} has ended. Only an adjustment can correct it now.")
    return Refusal("no_such_round", f"This log has no round {round_id[:60]!r}.")
