"""Rounds that were dealt by hand, as a table posts them and as a spreadsheet lists them."""

import io
import json
from contextlib import suppress
from functools import cache, partial
from random import Random

import msgspec
import pydantic

from housebook import games
from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.replay import replay
from housebook.audit.feed.chain import Chain
from housebook.audit.log.entries import RoundEnded
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from housebook.floor.floor import Floor
from housebook.floor.recorded_rounds import CorrectedCards, PaidSeat, RecordedRound
from housebook.floor.sequels import record_paid
from housebook.floor.sheet_recording import Outcome, RecordOptions, rules_of_table, take_batch
from housebook.floor.sheet_rounds import read_sheet
from housebook.language.words import ENGLISH
from housebook.present.disputes.statement import statement
from housebook.present.games.views import view_json
from housebook.present.replies import encode_reply
from housebook.reconcile.report import ImportOptions
from housebook.rules.loader import load_text
from housebook.server.api.recording import Payment, Recording, RightCards
from housebook.server.operations.sheets import record_sheet
from support import banked, sheets
from support.by_hand import DEALER, FLUSH, JACKPOT, TWO_PAIR, by_hand, seat
from support.casino import Casino, Clock, entries_of
from support.every_kind import EVERYTHING
from support.fuzzing.base import Target, finished, fresh, grouped, repeatable, sure
from support.fuzzing.disputes import both_checkers
from support.fuzzing.mutations import Mutator

_NOW = "2026-03-03T12:00:00.000Z"  # two days after the rules came into force
_GAMES = "everything", *banked.SHIPPED


@cache
def _rules(game):
    return by_hand(load_text(EVERYTHING, "everything.yaml").rules if game == "everything" else game)


@cache
def _casino(game):
    with repeatable(7), Casino(fresh(f"pit-{game}")) as casino:
        casino.approve_rules("main", _rules(game))
    return casino.path.parent


def _floor(game):
    return Floor(fresh("pit", _casino(game)) / "casino.db", clock=Clock(_NOW))


def _posted(body, model):
    """As the API reads it."""
    try:
        return model.model_validate(body)
    except pydantic.ValidationError:
        raise Refusal("invalid_request", "It is not such a request.") from None


def _record(floor, body):
    given = msgspec.convert(_posted(body, Recording).model_dump(exclude={"request_id"}), RecordedRound)
    reply = view_json(floor.recording.record("dealer", "main", given, request_id="once"))
    retried = view_json(sure(partial(floor.recording.record, request_id="once"), "dealer", "main", given))
    assert encode_reply(retried) == encode_reply(reply)


def _pay(floor, body):
    seats = [PaidSeat(it.seat, it.paid) for it in _posted(body, Payment).seats]
    encode_reply(view_json(record_paid(floor.journal, "dealer", "main-1", seats)))


def _correct(floor, body):
    right = _posted(body, RightCards)
    cards = msgspec.convert(right.model_dump(exclude={"request_id", "reason"}), CorrectedCards)
    change = floor.office.correct("auditor", "main-1", cards, right.reason).proposal.change
    with suppress(Refusal):  # such as while a prize waits
        floor.office.approve("manager1", change)


def check_requests(game, data):
    """A refused request writes nothing. A round that was taken verifies, and passes both checkers."""
    try:
        bodies = msgspec.json.decode(data, type=dict)
    except (ValueError, RecursionError):
        return
    with _floor(game) as floor:
        for name, send in ("round", _record), ("paid", _pay), ("correction", _correct):
            size = floor.journal.store.size
            try:
                send(floor, bodies.get(name))
            except Refusal as refusal:
                assert refusal.message.encode() and floor.journal.store.size == size
                if name == "round":
                    return
    sure(_require_sound, floor)


def _require_sound(floor):
    path = floor.journal.path
    assert (verdict := verify(path)).ok, verdict.findings

    def told(log):
        replayed = replay(log, "main-1")
        assert replayed.verified and statement(log.created, replayed, 1, ENGLISH)
        assert both_checkers(dispute_file.export(log, replayed)) == (True, set())

    read(path, told)
    Chain(path, (floor.journal.keys.origin,)).page(None, 1000)


def _record_sheet(floor, data):
    async def send(table, batches, write):
        outcome = Outcome()
        for batch in batches:
            outcome.add(sure(partial(take_batch, write=write), floor, "manager1", table, batch))
        return outcome

    periods, options = rules_of_table(floor, "manager1", "main"), RecordOptions("main")
    sheet = read_sheet(io.BytesIO(data), "night", periods, floor.calendar, ImportOptions(), options)
    return sheet, finished(record_sheet(sheet, options, send))


def check_sheet(game, data):
    """All of it is recorded or none, the log finds due what reconciling did, and a repeat adds nothing."""
    with _floor(game) as floor:
        size = floor.journal.store.size
        sheet, reply = _record_sheet(floor, data)
        if reply["status"] == "refused":
            assert floor.journal.store.size == size and sheet.report.findings
            return
        assert (reply["status"], reply["new"]) == ("recorded", sheet.report.rounds), sheet.report.findings
        size, (again, repeat) = floor.journal.store.size, sure(_record_sheet, floor, data)
        assert (repeat["already"], floor.journal.store.size) == (reply["new"], size), again.report.findings
    ends = [it for it in entries_of(floor.journal.path) if isinstance(it, RoundEnded)]
    assert sum(len(it.result.seats) for it in ends) == sheet.report.rows
    if not sheet.jackpot_rounds:  # whose meter is the log's, and not the sheet's
        seats = [pair for it in ends for pair in zip(it.result.seats, it.paid, strict=False)]
        owed = sum(result.net - paid for result, paid in seats if paid is not None)
        assert owed == sheet.report.underpaid - sheet.report.overpaid
    sure(_require_sound, floor)


def _dealt(game, rounds):
    return list(banked.dealt_rows(_rules(game), Random(game), rounds))


def request_seeds(game):
    about = {"dealt_at": "2026-03-02 22:05", "number": 7, "croupier": "c1"}
    if game == "everything":
        drawn = seat(decisions=["exchange:1", "bet"], after_exchange="Js Jh 4d 4c 4s", box=2, reference="r1")
        seats = [drawn, seat(FLUSH.replace("2c", "Ac"), player="p2", side_bets=JACKPOT, box=3)]
        folded = seat("?? ?? ?? ?? ??", ["fold"], ante="5000", paid="-5000")
        rounds = [
            {"seats": seats, "dealer": DEALER.split(), **about},
            {"seats": [seat(side_bets={"five_plus_one": "1"}), folded], "dealer": DEALER, "irregular": "Yes"},
            {"seats": [seat("As As", [])], "misdeal": "foul_deck", "reason": "Two aces of spades"},
        ]
        right = {"seats": [{"seat": 1, "cards": TWO_PAIR.replace("9s", "Jd")}], "dealer": DEALER}
    else:
        rows = _dealt(game, 1)[:3]
        seats = [
            seat(it["player"], it["decision"].split(", "), ante=it["ante"], side_bets=_side_bets(game, it))
            for it in rows
        ]
        dealer = rows[0]["dealer"] if _rules(game).cards.dealer else None
        rounds = [{"seats": seats, "dealer": dealer, "board": rows[0]["board"], **about}]
        right = {"seats": [{"seat": 1, "cards": rows[0]["player"].split()[::-1]}], "board": rows[0]["board"]}
    sequels = {"paid": {"seats": [{"seat": 1, "paid": "40"}]}, "correction": right | {"reason": "Misread"}}
    return [json.dumps({"round": it, **sequels}).encode() for it in rounds]


def _side_bets(game, row):
    return {name: stake for name in games.side_bets(_rules(game)) if (stake := row[f"{name} stake"])}


def sheet_seeds(game):
    if game == "everything":
        usual = {"ante": "10", "player": TWO_PAIR, "dealer": DEALER, "decision": "bet", "net": "15"}
        usual |= dict.fromkeys(["after exchange", "jackpot", "meter", "5+1", "misdeal", "irregular"], "")
        rows = [
            {"round": 1, "seat": 1},
            {"round": 1, "seat": 2, "player": "Ac 5c 7c 9c Qc", "dealer": "", "5+1": "1"},
            {"round": 2, "seat": 1, "decision": "exchange, bet", "after exchange": "Js Jh 4d 4c 4s"},
            {"round": 3, "seat": 1, "player": "Js Jh", "decision": "", "net": "", "misdeal": "Wrong count"},
            {"round": 4, "seat": 1, "ante": "5000", "irregular": "Let stand"},
        ]
        tables = [
            [usual | it for it in rows],
            [usual | {"round": 5, "seat": 1, "jackpot": 1, "meter": 10**4}],
        ]
    else:
        tables = [[it for it in _dealt(game, 2) if it["seat"] <= 2]]

    def in_full(row):
        about = {"box": row["seat"], "croupier": "C7", "player id": f"m-{row['seat']}", "table": "main"}
        return row | about | {"time": f"2026-03-02 22:0{row['round']}:09"}

    return [sheets.as_csv(sheets.table(list(map(in_full, rows)))) for rows in tables]


TARGET = grouped(
    **{
        f"{name} {game}": Target(partial(check, game), partial(seeds, game), reshape)
        for name, check, seeds, reshape in [
            ("requests", check_requests, request_seeds, Mutator.json),
            ("sheet", check_sheet, sheet_seeds, Mutator.csv),
        ]
        for game in _GAMES
    }
)
