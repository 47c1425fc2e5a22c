"""Logs to test on, written by the real floor."""

from pathlib import Path

from housebook.audit.log.entries import TESTER, SignedIn
from housebook.audit.log.reader import read
from housebook.audit.log.times import milliseconds, stamp_ms
from housebook.engine.round import Move, Stake
from housebook.floor import autoplay
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.games.rounds import min_seats
from housebook.games.table import strategy
from housebook.rules.loader import load

PASSWORD = "correct horse"
STAFF = {"manager1": "manager", "manager2": "manager", "auditor": "auditor", "dealer": "dealer"}


class Clock:
    """Stands still until it is moved."""

    def __init__(self, time="2026-03-01T12:00:00.000Z"):
        self.ms = milliseconds(time)

    def __call__(self):
        return self.ms

    def advance(self, seconds):
        self.ms += round(seconds * 1000)

    def after(self, seconds):
        return stamp_ms(self.ms + seconds * 1000)


def as_rules(rules):
    """A shipped name, a path, or resolved rules."""
    return load(str(rules)).rules if isinstance(rules, (str, Path)) else rules


def stakes_for(rules, seats=None, ante=None, side_bets=None):
    count = seats or min_seats(rules)
    return tuple(Stake(f"p{n}", ante or rules.ante.min, side_bets or {}) for n in range(1, count + 1))


def played(path, rules="caribbean-stud", rounds=20, *, table="main", seed="s", clock=None, **stakes):
    """A test log, created if need be, with more rounds by automatic players."""
    rules, clock = as_rules(rules), clock or Clock()
    if not path.exists():
        create_log(path, clock=clock)
    with Floor(path, seed=seed, clock=clock) as floor:
        floor.office.set_rules(TESTER, table, rules, ())
        autoplay.play(floor, TESTER, table, stakes_for(rules, **stakes), rounds)
    return path


def entries_of(path):
    return read(path, lambda log: list(log.select("1")))


def acts_of(path):
    """Its entries without the sign-ins, which a refused command leaves too."""
    return [entry for entry in entries_of(path) if not isinstance(entry, SignedIn)]


class Casino:
    """A live log with `admin` and the users of STAFF, all with PASSWORD. Close it before running commands."""

    def __init__(self, folder, *, clock=None, timezone="Europe/Malta", day_starts="06:00", mode="live"):
        self.path, self.clock = folder / "casino.db", clock or Clock()
        create_log(
            self.path,
            mode=mode,
            operator="Harbour Casino",
            timezone=timezone,
            day_starts=day_starts,
            admin="admin",
            password=lambda _: PASSWORD,
            clock=self.clock,
        )
        self.floor = Floor(self.path, clock=self.clock)
        for name, role in STAFF.items():
            self.floor.staff.add("admin", name, role, PASSWORD)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.floor.close()

    def reopen(self):
        self.floor.close()
        self.floor = Floor(self.path, clock=self.clock)

    def approve_rules(self, table="main", rules="caribbean-stud", at=None):
        """Propose, approve, and let the dealer deal there. Returns the change's id."""
        office = self.floor.office
        change = office.propose("manager1", as_rules(rules), (), [table], "As agreed", at).proposal.change
        office.approve("manager2", change)
        if table not in (tables := self.floor.state.users["dealer"].tables):
            self.floor.staff.assign("admin", "dealer", [*tables, table])
        return change

    def rules_at(self, table):
        return self.floor.state.rules[self.floor.state.tables[table].tenure.rules]

    def start(self, table="main", stakes=None, **how):
        """Start a round, and return its id."""
        self.floor.tick()
        return self.floor.tables.start(
            "dealer", table, stakes or stakes_for(self.rules_at(table), **how)
        ).round

    def finish(self, round_id, player="basic"):
        """Decide for every seat. Returns the last view."""
        tables = self.floor.tables
        view = tables.view("dealer", round_id)
        while view.turn:
            round = self.floor.state.open_rounds[round_id.rpartition("-")[0]]
            seat = tables.view("dealer", round_id, view.turn).seats[view.turn - 1]
            decide = strategy(player, self.floor.state.rules[view.rules_hash], seat.ante)
            view = tables.decide("dealer", round_id, decide(round.play, seat.hand.cards, (view.upcard,)))
        return view

    def play(self, rounds=1, table="main", *, every=1, player="basic", **how):
        """Whole rounds, `every` seconds apart, in one commit. Returns the last view."""

        def work():
            for _ in range(rounds):
                self.clock.advance(every)
                view = self.finish(self.start(table, **how), player)
            return view

        return self.floor.journal.transact(work)

    def bet(self, round_id, seat=1):
        return self.floor.tables.decide("dealer", round_id, Move(seat, "bet"))


def signed_in(user):
    """The options and environment with which a command acts as `user`: `run(..., *args, env=env)`."""
    return ("--user", user), {"HOUSEBOOK_PASSWORD": PASSWORD, "HOUSEBOOK_NEW_PASSWORD": PASSWORD}
