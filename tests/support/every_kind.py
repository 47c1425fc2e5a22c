"""A chain of live logs, and a test log, that between them use every field of every kind of entry."""

import shutil

from housebook.engine.round import Move, Stake
from housebook.floor.rollover import rollover
from housebook.floor.sign_in import QUIET_SECONDS, Attempt
from housebook.rules.loader import load, load_text
from support.by_hand import FLUSH, JACKPOT, TWO_PAIR, by_hand, correct, pay, record, seat
from support.casino import PASSWORD, Casino, played
from support.phones import Phone

EVERYTHING = """\
name: everything
extends: caribbean-stud-progressive
seats: 3
max_payout: 15
exchange: {fees: {1: 1, 2: 2}, forces_bet: [2]}
side_bets:
  five_plus_one: FIVE_PLUS_ONE
  jackpot: {prizes: {straight: 40, three_of_a_kind: 30, two_pair: 20, pair: 1%}}
paytable:
  name: halves
  pays: {royal_flush: 100, straight_flush: 50, four_of_a_kind: 20, full_house: 7, flush: 5, straight: 4,
         three_of_a_kind: 3, two_pair: 2, pair: 4 to 3, high_card: 1}
""".replace(
    "FIVE_PLUS_ONE",
    "{stake: {min: 1, max: 10}, pays: {royal_flush: 1000, straight_flush: 200, four_of_a_kind: 100,"
    " full_house: 20, flush: 15, straight: 10, three_of_a_kind: 7}}",
)
SIDE_BETS = {"jackpot": 100, "five_plus_one": 100}


def every_kind(folder, more_rounds=25):
    """casino.db is closed in good order. next.db is restored from a backup, and last.db follows that."""
    with Casino(folder) as casino:
        _office(casino)
        _tables(casino, more_rounds)
        casino.floor.office.adjust("auditor", "main-1", 1, "5", "Goodwill", player_note="Sorry")
        casino.floor.office.approve("manager2", "A1", "Agreed")
        casino.floor.office.adjust("auditor", "main-2", 1, "-1", "Still waiting")
        casino.approve_rules("cards", "showdown-seven", casino.clock.after(10**10))
        _by_hand(casino)
        _complaints(casino)
    _follow(casino, "next.db")
    with casino:
        casino.floor.office.adjust("manager1", "main-1", 2, "1", "Late", casino.floor.state.earlier_logs[0])
        casino.floor.complaints.open(
            "auditor", "main-5", 1, "rules", origin=casino.floor.state.earlier_logs[0]
        )
        casino.play(1, side_bets=SIDE_BETS)
        casino.start(side_bets=SIDE_BETS)
        casino.reopen()
        backup = shutil.copyfile(casino.path, folder / "backup")
        casino.play(1, "cards")
    backup.replace(casino.path)
    casino.path.with_suffix(".secrets").unlink()
    _follow(casino, "last.db")
    casino.close()
    return [folder / "casino.db", folder / "next.db", folder / "last.db"], played(
        folder / "test.db", rounds=2
    )


def _follow(casino, name):
    old, casino.path = casino.path, casino.path.with_name(name)
    rollover(
        old,
        casino.path,
        sign_in=lambda *_: "admin",
        recover=lambda *_: ("admin", PASSWORD),
        clock=casino.clock,
    )
    casino.reopen()


def _office(casino):
    office, staff = casino.floor.office, casino.floor.staff
    staff.add("admin", "admin2", "admin", None)
    staff.add("admin", "relief", "dealer", None, ["main"], request_id="add")
    staff.set_password("admin", "relief", PASSWORD)
    staff.create_token("admin", "dealer")
    staff.revoke_token("admin", staff.create_token("admin", "relief")[0])
    _access(casino)
    staff.disable("admin", "relief", "Left")
    loaded = load_text(EVERYTHING, "everything.yaml")
    office.propose("manager1", loaded.rules, loaded.sources, ["main"], "Opening night")
    office.approve("manager2", "C1")
    staff.assign("admin", "dealer", ["main"])
    staff.add("admin", "dealer2", "dealer", None, ["main"])
    staff.assign("admin", "dealer2", ["main", "cards"])
    casino.approve_rules("cards", "showdown-jokers")
    casino.approve_rules("cards", "showdown-five", casino.clock.after(5))
    casino.clock.advance(10)
    office.roll_back("manager2", "cards")
    office.reject("manager1", "C4", "Not now")
    office.propose("manager1", load("oasis").rules, (), ["main"], "A trial")
    office.cancel("manager1", "C5", "A slip")
    office.set_status("manager1", "cards", "suspended", "A check")
    office.set_status("manager1", "cards", "open", "All well")
    office.set_limits("manager1", "main", None, "50", "A quiet night")


def _access(casino):
    staff = casino.floor.staff
    staff.create_token("admin", "dealer", "Pit 1", casino.clock.after(10**8))
    staff.require_factor("admin", "auditor", True)
    phone, stranger = Phone(casino, "auditor"), Attempt("auditor", "", None, "console", "192.0.2.1")
    for seconds in (0, 0, QUIET_SECONDS, 0):
        casino.clock.advance(seconds)
        staff.note_lockout(stranger, 900)
    staff.admit(stranger._replace(password=PASSWORD, code=phone.next()))
    staff.note_lockout(Attempt("manager2", "", None, "console", "192.0.2.2"), 900)
    Phone(casino, "relief")
    staff.reset_factor("admin", "relief", "Lost")


def _by_hand(casino):
    """A mispayment, a prize and a correction are left waiting, for the rollover to carry."""
    office, pit = casino.floor.office, {"table": "pit"}
    casino.approve_rules("pit", by_hand("caribbean-stud-progressive"))
    office.set_limits("manager1", "pit", "10", None)
    casino.clock.advance(60)
    about = {"dealt_at": casino.clock.after(-30), "number": 7, "croupier": "c1", "irregular": "Let stand"}
    record(casino, seat(ante="200", paid="40", box=3, reference="r1"), **pit, **about, request_id="record")
    record(casino, seat("As", ["bet"], paid="-10"), **pit, misdeal="exposed_card")
    for decide in (office.approve, office.reject, None):
        prize = record(casino, seat(FLUSH, side_bets=JACKPOT, reference="r2"), **pit)["prize"]["id"]
        if decide:
            decide("manager1", prize)
    pay(casino, "pit-3", "100", request_id="paid")
    office.approve("manager1", correct(casino, "pit-3", seats=[{"seat": 1, "cards": TWO_PAIR}]))
    correct(casino, "pit-1", dealer="3s 3h 3d 8c 2d")


def _complaints(casino):
    """One is closed. For the rollover to carry, one is open again, and its second adjustment waits."""
    complaints = casino.floor.complaints
    complaints.open("auditor", "main-3", 1, "payout", "2026-04-01", "ZD-1", request_id="complain")
    complaints.decide("manager1", "K1", "rejected", "Paid rightly", player_note="A pair pays 4 to 3")
    complaints.open("auditor", "main-4", 2, "interrupted")
    first = complaints.decide("auditor", "K2", "upheld", "It hung", "7", request_id="uphold")
    casino.floor.office.reject("manager1", first.complaint.rulings[0].adjustment.change, "Too much")
    complaints.decide("auditor", "K2", "upheld", "It hung", "3")


def _tables(casino, more_rounds):
    tables = casino.floor.tables
    stakes = [Stake("p1", 500, SIDE_BETS, "bet-1"), Stake("p2", 700, SIDE_BETS)]
    seen = tables.next_round("dealer", "main")
    tables.start("dealer", "main", stakes, client_seed="é", commitment=seen.commitment, request_id="start")
    tables.decide("dealer", "main-1", Move(1, "exchange", (1, 3)), request_id="decide")
    casino.bet("main-1")
    casino.clock.advance(60)
    casino.floor.tick()
    tables.decide("dealer", casino.start(stakes=stakes), Move(1, "exchange", (2,)))
    tables.void("manager1", "main-2", "It hung\u2028twice", player_note="Your stake is back")
    tables.decide("dealer", casino.start("cards"), Move(1, "call", show=True))
    tables.decide("dealer", "cards-1", Move(2, "call"))
    casino.reopen()
    casino.play(more_rounds, stakes=stakes, player="always-bet")
