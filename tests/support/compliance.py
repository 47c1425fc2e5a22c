"""Rounds for the return monitor, and logs for the compliance checks."""

import itertools

from housebook import games
from housebook.audit.log.entries import TESTER, RoundSettled, RoundStarted
from housebook.compliance.comply import ComplyOptions, comply
from housebook.compliance.monitor.totals import Monitor
from housebook.compliance.profile import load_profile
from housebook.engine import shuffle
from housebook.engine.round import Move, Stake
from housebook.engine.rules import rules_hash
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.games.table import strategy
from support.casino import Clock, as_rules

NOW = "2026-03-10T12:00:00.000Z"  # nine days after a `Clock` starts
ONE_SEAT = (Stake("p1", 500),)


def checked(path, profile="gli-19", now=NOW, **asked):
    return comply(path, ComplyOptions(load_profile(str(profile)), now=now, **asked))


def answer(path, id, profile="gli-19", **asked):
    return answers(checked(path, profile, **asked))[id]


def answers(result):
    return {check.requirement.id: check.answer for check in result.checks}


def told(answer):
    return "\n".join([answer.evidence, *answer.details])


def profile_file(folder, id, *limits):
    """An operator's own profile, with one check."""
    path = folder / "own.yaml"
    lines = "".join(f"    {line}\n" for line in ("clause: House policy", "mark: own", *limits))
    path.write_text(f"name: own\nchecks:\n  {id}:\n{lines}")
    return path


def rigged(path, rounds, suits_us):
    """A log that verifies, by someone who knows the shift's key and picks client seeds for their cards."""
    rules, clock = as_rules("caribbean-stud"), Clock()
    create_log(path, clock=clock)
    with Floor(path, seed="known", clock=clock) as floor:
        floor.office.set_rules(TESTER, "main", rules, ())

        def work():
            for number in range(1, rounds + 1):
                seed = shuffle.round_seed(shuffle.shift_key_from_text("known"), f"main-{number}")
                tries = map(str, itertools.count())
                text = next(t for t in tries if suits_us(shuffle.deal(rules.deck.cards, seed, t, 10)))
                floor.tables.start(
                    TESTER, "main", ONE_SEAT, client_seed=text, commitment=shuffle.commitment(seed)
                )
                floor.tables.decide(TESTER, f"main-{number}", Move(1, "bet"))

        floor.journal.transact(work)
    return path


def entries(rules, play, deck, result, round="main-1", digest="0" * 64):
    """As much of a round's entries as the monitor reads."""
    header = {"seq": 0, "time": NOW, "by": TESTER, "v": 1, "round": round}
    upcard = games.plan(rules, play).upcard(deck)
    return (
        RoundStarted(
            **header, shift=1, rules=digest, commitment="", seats=play.stakes, positions=(), upcard=upcard
        ),
        RoundSettled(**header, prev=0, seed="", result=result),
    )


def monitored(rules, sittings, seed, *, paid_by=None, player="basic"):
    """`sittings` gives a table and its stakes for each round. `paid_by` are the rules that really pay."""
    rules, monitor, meter = as_rules(rules), Monitor(), None
    decide, digest, cards = strategy(player, rules, rules.ante.min), rules_hash(rules), rules.deck.cards
    for number, (table, stakes) in enumerate(sittings, 1):
        play = games.start(rules, stakes)
        needed = play.dealt + 5 * len(stakes) * bool(rules.exchange)
        deck = shuffle.deal(cards, f"{seed}/{number}".encode(), "", needed)
        upcard = games.plan(rules, play).upcard(deck)
        while play.turn:
            play = games.decide(
                rules, play, decide(play, games.plan(rules, play).hand(play.turn, deck), (upcard,))
            )
        result = games.settle(paid_by or rules, play, deck, meter)
        meter = result.meter.after if result.meter else meter
        monitor.add(rules, *entries(rules, play, deck, result, f"{table}-{number}", digest))
    return monitor
