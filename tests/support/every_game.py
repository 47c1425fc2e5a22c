"""A chain of two live logs that use what the banked games and their jackpots add to the entries."""

from random import Random

from housebook import games
from housebook.audit.log.entries import RoundSettled
from housebook.engine.round import Stake
from housebook.floor.meter_requests import MeterRequest
from housebook.floor.rollover import rollover
from housebook.rules.loader import load_text
from support.banked import random_move
from support.casino import Casino, entries_of

# Prizes that come often, on cards that a void may leave face down.
LIVELY_BOARD = """
name: lively-board
extends: ultimate-texas-holdem
max_payout: 40
side_bets:
  jackpot:
    meter: main
    stake: 1
    cards: {seat: 2, board: 3}
    contribution: 41.07%
    reserve: 12.345%
    reset: 300
    prizes: {royal_flush: 100%, straight_flush: 100%, four_of_a_kind: 100%, full_house: 100%, flush: 100%,
             straight: 100%, three_of_a_kind: 100%, two_pair: 100%, pair: 2}
    envy: {three_of_a_kind: 7, two_pair: 5, pair: 1}
"""
NO_DECISIONS = """
name: no-decisions
extends: let-it-ride
streets: []
"""


def every_game(folder):
    """casino.db is closed in good order, and next.db follows it."""
    chance = Random(1)
    tables = {
        "board": load_text(LIVELY_BOARD, "board").rules,
        "flat": load_text(NO_DECISIONS, "flat").rules,
        "three": "three-card-poker",
        "ride": "let-it-ride",
    }
    with Casino(folder) as casino:
        for table, rules in tables.items():
            casino.approve_rules(table, rules)
            _play(casino, table, chance)
        while not any(_released(entry) for entry in entries_of(casino.path)):
            _play(casino, "board", chance)
        while not casino.floor.state.meters["main/USD"].reserve:
            _play(casino, "board", chance)
        for table in ("board", "three", "ride"):
            _interrupted(casino, table, chance)
        _change_meter(casino, MeterRequest("open", "spare", "100", "5", currency="USD"))
        _change_meter(casino, MeterRequest("correct", "main", "-2.50", "1"))
        _change_meter(casino, MeterRequest("move", "main", "20", "0.50", to="spare"))
        unapproved = MeterRequest("open", "later", "50", "1", currency="USD")
        casino.floor.office.change_meter("manager1", unapproved, "For a new table")
        waiting = casino.floor.office.change_meter(
            "manager1", MeterRequest("move", "spare", to="main"), "Merge"
        )
    rollover(casino.path, folder / "next.db", sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
    casino.path = folder / "next.db"
    casino.reopen()
    with casino:
        casino.floor.office.approve("manager2", waiting.proposal.change)
        _play(casino, "board", chance)
    return [folder / "casino.db", folder / "next.db"]


def _change_meter(casino, asked):
    office = casino.floor.office
    office.approve("manager2", office.change_meter("manager1", asked, "As agreed").proposal.change)


def _start(casino, table):
    rules = casino.rules_at(table)
    side_bets = {name: offer.limits.min for name, offer in games.side_bets(rules).items()}
    return casino.start(table, [Stake(f"p{seat}", rules.ante.min, side_bets) for seat in (1, 2)])


def _decide(casino, table, chance):
    round = casino.floor.state.open_rounds[table]
    move = random_move(chance, casino.rules_at(table), round.play)
    casino.floor.tables.decide("dealer", round.started.round, move)


def _play(casino, table, chance):
    _start(casino, table)
    while table in casino.floor.state.open_rounds:
        _decide(casino, table, chance)


def _released(entry):
    return isinstance(entry, RoundSettled) and entry.result.meter and entry.result.meter.released


def _interrupted(casino, table, chance):
    """A round that is voided, and one that times out after a restart."""
    round_id = _start(casino, table)
    _decide(casino, table, chance)
    casino.floor.tables.void("manager1", round_id, "It hung", player_note="A fault of ours")
    _start(casino, table)
    casino.reopen()
    while table in casino.floor.state.open_rounds:
        casino.clock.advance(60)
        casino.floor.tick()
