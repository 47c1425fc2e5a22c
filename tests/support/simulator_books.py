"""The simulator's own books: what it was told, set against what the logs hold."""

import sqlite3
from collections import Counter
from contextlib import closing

from housebook import games
from housebook.audit.controls.state import meter_key
from housebook.audit.log.entries import (
    ChangeApproved,
    MeterProposed,
    RoundDecided,
    RoundSettled,
    RoundStarted,
    RoundVoided,
    table_of,
)
from housebook.audit.log.reader import read
from housebook.engine.rules import MILLION, rules_hash


class Books:
    def __init__(self, seen):
        self.seen = seen
        self.approved = set()  # each table, with the hash of any rules approved for it
        self.meters = Counter()  # what each should hold with its reserve, in millionths of a unit
        self.meter_proposals = {}  # by id, since one may be approved in a later log
        self.begin_log()

    def begin_log(self):
        self.answers = {}  # by request id: the call, and what was acknowledged
        self.in_doubt = {}  # calls whose commit failed
        self.paid = {}  # by round: each seat's net, as the table was told
        self.before = self._checked = Counter(), {}  # the requests and nets of the logs that this continues

    def continue_log(self):
        """After a live rollover, every retry and round number of the log just checked still counts."""
        self.before = self._checked

    def check_log(self, path):
        """Each acknowledged request is logged once, and each round is paid once, as the table was told."""
        entries, rules = logged = read(path, entries_and_rules)
        requests = self.before[0] + Counter(entry.request.id for entry in entries if entry.request)
        assert set(requests.values()) <= {1}, "a request was logged twice"
        assert self.answers.keys() <= requests.keys(), "an acknowledged request is missing"
        assert requests.keys() <= self.answers.keys() | self.in_doubt.keys(), "a refused request was logged"
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            # A seat that has withdrawn every wager has no row among them.
            query = "SELECT round, seats FROM rounds WHERE status <> 'open'"
            nets = {round_id: [0] * seats for round_id, seats in db.execute(query)}
            for round_id, seat, net in db.execute("SELECT round, seat, net_units FROM wagers"):
                nets[round_id][seat - 1] += net
        assert not nets.keys() & self.before[1].keys(), "a round's number was used again"
        nets |= self.before[1]
        self._checked = requests, nets
        assert self.paid.items() <= nets.items(), "the log pays other amounts than the table was told"
        for entry in entries:
            if isinstance(entry, RoundStarted):
                played = rules[entry.round]
                assert (table_of(entry.round), rules_hash(played)) in self.approved
                assert played.game != "showdown" or sum(nets.get(entry.round, ())) == 0
                self.seen.update(["rounds", played.name])
            elif isinstance(entry, RoundDecided) and entry.automatic:
                self.seen.update(["timeouts", f"timeouts in {rules[entry.round].game}"])
            elif isinstance(entry, RoundVoided):
                main = [bet for seat in entry.result.seats for bet in seat.wagers]
                side_bets = games.side_bets(rules[entry.round])
                assert not any(bet.net for bet in main if bet.name not in side_bets), "a void kept a stake"
                self.seen.update(["voids", f"voids in {rules[entry.round].game}"])
        return logged

    def check_before_loss(self, path, meters):
        """For a log that is about to be replaced by its backup."""
        before = self.meters.copy(), self.meter_proposals.copy()
        self.count_meters(*self.check_log(path))
        self.check_meters(meters)
        self.meters, self.meter_proposals = before

    def count_meters(self, entries, rules):
        """Once for each log of the chain, in order."""
        for entry in entries:
            if isinstance(entry, (RoundSettled, RoundVoided)) and entry.result.meter:
                self._count_round(entry, rules[entry.round])
            elif isinstance(entry, MeterProposed):
                self.meter_proposals[entry.change] = entry
            elif isinstance(entry, ChangeApproved) and entry.change in self.meter_proposals:
                self._count_change(self.meter_proposals[entry.change])

    def _count_change(self, asked):
        """From what was proposed, and not from what the approval says that it did."""
        key = asked.key_of(asked.meter)
        amount = self.meters[key] if asked.amount is None else (asked.amount + asked.reserve) * MILLION
        if asked.to:
            self.meters[key] -= amount
        self.meters[asked.key_of(asked.to or asked.meter)] += amount
        self.seen[f"meter changes: {asked.action}"] += 1

    def _count_round(self, entry, rules):
        terms, move, void = games.jackpot(rules), entry.result.meter, isinstance(entry, RoundVoided)
        bets = [bet for seat in entry.result.seats for bet in seat.wagers if bet.name == "jackpot"]
        # In a void, only a hand that is paid its prize is envied.
        envied = [bet.category for bet in bets if not void or bet.category in terms.prizes]
        envy = (len(bets) - 1) * sum(terms.envy.get(hand, 0) for hand in envied)
        assert sum(bet.envy for bet in bets) == envy, "envy is not paid as the rules say"
        kept = 0 if void else sum(bet.stake for bet in bets)
        prizes = sum(bet.net for bet in bets) + kept - envy
        shares = kept * (terms.contribution_millionths + terms.reserve_millionths)
        self.meters[meter_key(rules)] += shares + (move.house - prizes) * MILLION
        self.seen["jackpot prizes"] += prizes > 0
        self.seen["envy prizes"] += envy > 0
        self.seen["reserves released"] += move.released > 0

    def check_meters(self, meters):
        """Over the whole chain, house money + shares of stakes + changes - prizes = each meter, exactly."""
        held = {
            key: (it.amount + it.reserve) * MILLION + it.millionths + it.reserve_millionths
            for key, it in meters.items()
        }
        assert Counter(held) == self.meters, "a meter does not balance"


def entries_and_rules(log):
    entries = list(log.select("1"))
    return entries, {
        entry.round: log.rules(entry.rules) for entry in entries if isinstance(entry, RoundStarted)
    }
