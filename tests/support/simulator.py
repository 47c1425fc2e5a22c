"""A seeded simulator that drives the real floor through faults, and then checks the books.

cd tests && python -m support.simulator 0 10000  # the seeds from 0 up to 10000, on every core
"""

import shutil
import sqlite3
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

from msgspec.structs import replace

from housebook import games
from housebook.audit.log.notes import Verifier
from housebook.audit.log.times import stamp_ms
from housebook.audit.verification.verify import verify_logs
from housebook.engine.errors import Damage, Refusal
from housebook.engine.round import Move, Stake
from housebook.engine.rules import canonical_json
from housebook.floor import credentials
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.floor.meter_requests import MeterRequest
from housebook.floor.store import Store
from housebook.games.rounds import faults, min_seats
from housebook.rules.loader import load, load_text, shipped_variants
from support.banked import describe, rules_from
from support.every_game import LIVELY_BOARD, NO_DECISIONS
from support.failing_steps import folder_in_memory
from support.simulator_books import Books
from support.simulator_custody import back_up, roll_over, roll_over_while_playing, steps_never_tried

STEPS = 80
TABLES = ("one", "two", "three")
STAFF = {"manager1": "manager", "manager2": "manager", "auditor": "auditor", "dealer": "dealer"}
# Prizes that come often, so that short histories empty and reseed the meter.
LIVELY_JACKPOT = """
name: lively
extends: caribbean-stud-progressive
side_bets:
  jackpot:
    contribution: 33.33%
    reset: 500
    prizes: {straight: 100%, three_of_a_kind: 100%, two_pair: 10%, pair: 3}
"""
OWN_RULES = {"lively": LIVELY_JACKPOT, "lively-board": LIVELY_BOARD, "no-decisions": NO_DECISIONS}


@cache
def variants():
    own = [load_text(text, name).rules for name, text in OWN_RULES.items()]
    return [load(name).rules for name in shipped_variants()] + own + own[:2] * 2


@cache
def made_up(number):
    return rules_from(describe(Random(number)))


class History:
    def __init__(self, seed, folder):
        self.random, self.folder, self.seen = Random(seed), folder, Counter()
        self.now = 1_772_366_400_000
        self.path, self.earlier = folder / "0.db", []
        self.asked = 0
        self.books, self.backup = Books(self.seen), None
        create_log(self.path, mode="live", admin="admin", password=lambda _: "password", clock=self.clock)
        self.floor = Floor(self.path, clock=self.clock)
        for name, role in STAFF.items():
            self.floor.staff.add("admin", name, role, None, TABLES if role == "dealer" else ())

    def clock(self):
        return self.now

    def run(self):
        steps = {
            self.play: 60,
            self.change_rules: 6,
            self.void: 2,
            self.adjust: 2,
            self.change_meter: 2,
            self.set_status: 2,
            self.retry: 8,
            self.wait: 6,
            self.jump: 3,
            self.restart: 2,
            self.crash: 2,
            partial(back_up, self): 1,
            partial(roll_over, self): 1,
            partial(roll_over_while_playing, self): 1,
        }
        try:
            for table in TABLES:
                self.change_rules(table)
            for step in self.random.choices(list(steps), list(steps.values()), k=STEPS):
                self.now += self.random.randrange(3000)
                step()
            self.books.count_meters(*self.books.check_log(self.path))
            self.books.check_meters(self.floor.state.meters)
        finally:
            self.floor.close()
        verdicts = verify_logs([*self.earlier, self.path])
        assert all(verdict.ok for verdict in verdicts), [verdict.findings for verdict in verdicts]
        return self.seen

    def ask(self, call):
        """A new request, whose commit fails now and then. `call` takes the floor and a request id."""
        self.asked += 1
        request_id, fault = f"r{self.asked}", self.random.choice(["before", "during", "after"] + [None] * 45)
        commit = Store.commit

        def failing(store, state):
            if fault == "during":
                store.log()
            if fault == "after":  # the disk has it, but the writer is told otherwise
                commit(store, state)
            raise sqlite3.OperationalError("disk I/O error")

        if not fault:
            return self.attempt(request_id, call)
        with patch.object(Store, "commit", failing):
            assert self.attempt(request_id, call) is None, "a failed commit was acknowledged"
        self.seen["failed commits"] += 1
        self.floor.tick()
        return self.attempt(request_id, call) if self.random.random() < 0.7 else None

    def attempt(self, request_id, call):
        try:
            answer = call(self.floor, request_id) or "done"
        except Refusal as refusal:
            assert not isinstance(refusal, Damage), refusal
            assert request_id not in self.books.answers, f"a retry was refused: {refusal}"
            if refusal.code == "write_failed":
                self.books.in_doubt[request_id] = call
            self.seen["refusals"] += 1
            return None
        self.books.in_doubt.pop(request_id, None)
        lasting = lasting_part(answer)
        assert self.books.answers.setdefault(request_id, (call, lasting))[1] == lasting, (
            "a retry got another answer"
        )
        if getattr(answer, "status", None) in ("settled", "void"):
            nets = [seat.net for seat in answer.seats]
            assert self.books.paid.setdefault(answer.round, nets) == nets
        return answer

    def play(self):
        random, table = self.random, self.random.choice(TABLES)
        round_id = self.floor.tables.open_round("dealer", table)
        if round_id is None:
            self.start(table)
            return
        view = self.floor.tables.view("dealer", round_id)
        action = random.choice([*view.options * 6, "exchange", "fold"])
        places = sorted(random.sample(range(1, 6), random.choice(view.exchange_sizes or [5])))
        multiple = random.choice([*view.multiples * 6, 5]) if action == "raise" else 0
        move = Move(view.turn, action, tuple(places) if action == "exchange" else (), multiple=multiple)
        self.ask(lambda floor, id: floor.tables.decide("dealer", round_id, move, request_id=id))

    def start(self, table):
        try:
            seen = self.floor.tables.next_round("dealer", table)
        except Refusal:
            return
        random, rules = self.random, self.floor.state.rules[seen.rules_hash]
        side_bets = {name: offer.limits.min for name, offer in games.side_bets(rules).items()}
        antes = [random.randint(rules.ante.min, rules.ante.max) for _ in range(2)]
        antes = antes[:1] if rules.game == "showdown" else antes
        stakes = [
            Stake(f"p{seat}", random.choice(antes), random.choice([side_bets] * 3 + [{}]))
            for seat in range(random.randint(min_seats(rules), random.choice([2, 2, rules.seats])))
        ]
        how = random.choice([{}, {"client_seed": "é ", "commitment": seen.commitment}])
        self.ask(lambda floor, id: floor.tables.start("dealer", table, stakes, **how, request_id=id))

    def change_rules(self, new_table=None):
        random = self.random
        rules = made_up(random.randrange(200)) if random.random() < 0.1 else random.choice(variants())
        table = new_table or random.choice(TABLES)
        at = None if new_table else random.choice([None, stamp_ms(self.now + random.randrange(1, 90_000))])
        if new_table or random.random() < 0.8:
            made = self.ask(
                lambda floor, id: floor.office.propose(
                    "manager1", rules, (), [table], "Why", at, request_id=id
                )
            )
        else:
            made = self.ask(
                lambda floor, id: floor.office.roll_back("manager1", table, None, at, request_id=id)
            )
        self.decide_on(made, "approve" if new_table else None)

    def decide_on(self, made, verb=None):
        waiting = sorted(self.floor.state.changes)
        change = made.proposal.change if made and (verb or self.random.random() < 0.8) else None
        if change or waiting:
            change = change or self.random.choice(waiting)
            verb = verb or self.random.choice(["approve"] * 4 + ["reject", "cancel"])
            proposal = self.floor.state.changes[change].proposal if change in waiting else None
            if verb == "approve" and hasattr(proposal, "replaces"):
                self.books.approved |= {(table, proposal.rules) for table in proposal.replaces}
            self.ask(lambda floor, id: getattr(floor.office, verb)("manager2", change, request_id=id))

    def some_round(self):
        table = self.random.choice(TABLES)
        return f"{table}-{self.floor.state.rounds.get(table, 1)}"

    def void(self):
        round_id = self.some_round()
        self.ask(lambda floor, id: floor.tables.void("manager1", round_id, "Why", request_id=id))

    def adjust(self):
        round_id, amount = self.some_round(), self.random.choice(["5", "-0.01"])
        self.decide_on(
            self.ask(
                lambda floor, id: floor.office.adjust("auditor", round_id, 1, amount, "Why", request_id=id)
            )
        )

    def change_meter(self):
        random = self.random
        name, other = random.choice([("main", "spare")] * 3 + [("spare", "main")])
        if f"{name}/USD" not in self.floor.state.meters:
            asked = MeterRequest("open", name, "700.01", random.choice([None, "3"]))
        else:
            asked = random.choice(
                [
                    MeterRequest("correct", name, random.choice(["12.34", "-200"])),
                    MeterRequest("correct", name, reserve=random.choice(["1", "-0.01"])),
                    MeterRequest("move", name, "150", to=other),
                    MeterRequest("move", name, to=other),
                ]
            )
        asked = asked._replace(currency="USD")
        self.decide_on(
            self.ask(lambda floor, id: floor.office.change_meter("manager1", asked, "Why", request_id=id))
        )

    def set_status(self):
        table, status = self.random.choice(TABLES), self.random.choice(["suspended", "open"] * 5 + ["closed"])
        self.ask(lambda floor, id: floor.office.set_status("manager1", table, status, "Why", request_id=id))

    def retry(self):
        calls = {id: call for id, (call, _) in self.books.answers.items()} | self.books.in_doubt
        if calls:
            request_id = self.random.choice(sorted(calls))
            self.attempt(request_id, calls[request_id])
            self.seen["retries"] += 1

    def wait(self):
        self.now += self.random.choice([59_000, 61_000])
        if self.random.random() < 0.5:
            self.floor.tick()

    def jump(self):
        self.now += self.random.choice([-1, 1]) * self.random.choice(
            [1, 3_600_000, 86_400_000, 400 * 86_400_000]
        )
        self.seen["clock jumps"] += 1

    def restart(self):
        self.floor.close()
        self.floor = Floor(self.path, clock=self.clock)
        state = self.floor.state
        open_games = {state.rules[round.started.rules].game for round in state.open_rounds.values()}
        self.seen.update(["restarts", *(f"restarts in {game}" for game in open_games)])

    def crash(self):
        """Go on from the files as they are now, as if the writer had never closed them."""
        crashed = Path(tempfile.mkdtemp(dir=self.folder))
        for ending in (".db", ".db-wal", ".key", ".head", ".secrets", ".retired"):
            with suppress(FileNotFoundError):
                shutil.copy(self.path.with_suffix(ending), crashed)
        for earlier in self.earlier:
            shutil.copy(earlier, crashed)
        self.path = crashed / self.path.name
        self.restart()


def lasting_part(answer):
    """A deadline moves with a restart. A proposal's status and a table's warnings are as they now stand."""
    if hasattr(answer, "deadline"):
        return replace(answer, deadline=None)
    if hasattr(made := getattr(answer, "proposal", answer), "origin"):
        return replace(made, origin=None)  # which a rollover fills in
    return "done" if isinstance(answer, list) else made


_FAULTS = {}


def remembered_faults(rules):
    text = canonical_json(rules)
    return _FAULTS[text] if text in _FAULTS else _FAULTS.setdefault(text, faults(rules))


def simulate(seed):
    """What happened in one history. A failure names its seed."""
    with (
        folder_in_memory() as folder,
        patch(
            "housebook.floor.shifts.secrets", SimpleNamespace(token_bytes=Random(f"keys {seed}").randbytes)
        ),
        patch.object(credentials, "_HASHER", credentials.PasswordHasher(1, 8, 1)),
        patch("housebook.floor.journal.logger", Quiet),
        patch("housebook.floor.head_copy.logger", Quiet),
        patch("housebook.floor.floor.logger", Quiet),
        patch("housebook.floor.live_rollover.logger", Quiet),
        # Each restart would work these out again, from the very same input.
        patch.object(Verifier, "open", cache(Verifier.open)),
        patch("housebook.audit.controls.tables.faults", remembered_faults),
        patch("housebook.audit.log.reader.faults", remembered_faults),
    ):
        try:
            return History(seed, folder).run()
        except Exception as error:
            raise AssertionError(f"seed {seed}: {error!r}") from error


class Quiet:
    def warning(self, *_, **__):
        pass

    error = info = warning


if __name__ == "__main__":
    total = Counter()
    with ProcessPoolExecutor() as pool:
        for seen in pool.map(simulate, range(*map(int, sys.argv[1:])), chunksize=10):
            total.update(seen)
    print(*(f"{count:>10,} {what}" for what, count in total.most_common() if type(what) is str), sep="\n")
    print("Steps of a backup or a rollover that never failed:", steps_never_tried(total) or "none")
