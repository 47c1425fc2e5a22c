"""A few days of a live casino, with something in them for every report."""

from housebook.engine.round import Stake
from support.casino import Casino, Clock
from support.commands import one_json
from support.rule_files import rules_of

JACKPOT = {"jackpot": 100}
# Pairs win too, so that a few rounds are enough for many prizes.
EASY_PRIZES = """\
max_payout: none
side_bets:
  jackpot:
    contribution: 33.3333%
    prizes:
      {royal_flush: 100%, straight_flush: 100%, four_of_a_kind: 100%, full_house: 100%, flush: 100%,
       straight: 100%, three_of_a_kind: 100%, two_pair: 10%, pair: 2}
"""
YEN = "currency: JPY\nante: {min: 500, max: 5000}"


def easy_jackpot():
    return rules_of(EASY_PRIZES, "caribbean-stud-progressive")


def busy_casino(folder, rounds=20):
    """Gaming days start at 06:00 in Malta, and that of 2026-03-28 has 23 hours. Returns the log's path."""
    with Casino(folder, clock=Clock("2026-03-27T12:00:00.000Z")) as casino:
        office, tables = casino.floor.office, casino.floor.tables
        casino.approve_rules("main", easy_jackpot())
        casino.approve_rules("side", easy_jackpot())
        casino.approve_rules("yen", rules_of(YEN))
        casino.approve_rules("pot", "showdown-five")
        for day in range(3):
            casino.play(rounds, "main", seats=3, side_bets=JACKPOT)
            casino.play(rounds, "side", ante=1234, side_bets=JACKPOT)
            casino.play(rounds, "yen")
            casino.play(rounds, "pot", seats=3)
            round_id = casino.start("main", [Stake(f"p{n}", 700, JACKPOT) for n in range(1, 5)])
            casino.bet(round_id)
            tables.void("manager1", round_id, "A card fell off the table")
            office.adjust("auditor", f"yen-{day + 1}", 1, "-300", "Paid twice")
            if day:
                office.approve("manager2", f"A{day}")  # yesterday's
            if day == 1:
                casino.approve_rules("yen", rules_of(YEN + "\nseats: 2"))
                office.set_status("manager1", "pot", "suspended", "Shuffler jammed")
                office.set_status("manager2", "pot", "open", "Shuffler mended")
            casino.clock.advance(86_400)
    return casino.path


def report(name, path, *options, status=0):
    return one_json("report", name, "--db", path, *options, status=status)


def rows(result, section):
    return result["sections"][section]["rows"]


def totals(result, section):
    return result["sections"][section]["totals"]
