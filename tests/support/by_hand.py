"""Tables that are dealt by hand, and rounds to record at them."""

import msgspec
from msgspec.structs import replace

from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.replay import replay
from housebook.audit.log.reader import read
from housebook.engine.notation import LANGUAGES
from housebook.floor.recorded_rounds import CorrectedCards, PaidSeat, RecordedRound
from housebook.floor.sequels import record_paid
from housebook.language.words import Words
from housebook.present.disputes.statement import statement
from housebook.present.games.views import view_json
from support.casino import as_rules
from support.commands import run

DEALER = "3s 3h Kd 8c 2d"
TWO_PAIR = "Js Jh 4d 4c 9s"  # which wins 50.00 on an Ante of 10.00, in Caribbean stud
FLUSH = "2c 5c 7c 9c Qc"
ROYAL = "Th Jh Qh Kh Ah"
JACKPOT = {"jackpot": "1"}


def by_hand(rules="caribbean-stud", **changes):
    return replace(as_rules(rules), dealt="by_hand", **changes)


def seat(cards=TWO_PAIR, decisions=("bet",), player="p1", ante="10.00", **more):
    return {"player": player, "ante": ante, "cards": cards, "decisions": list(decisions), **more}


def given(*seats, **more):
    return msgspec.convert({"dealer": DEALER, "seats": seats or [seat()], **more}, RecordedRound)


def record(casino, *seats, table="main", request_id=None, **more):
    """Record a round as the dealer, and return the reply."""
    return view_json(
        casino.floor.recording.record("dealer", table, given(*seats, **more), request_id=request_id)
    )


def pay(casino, round_id, paid, seat=1, request_id=None):
    seats = [PaidSeat(seat, paid)]
    return view_json(record_paid(casino.floor.journal, "dealer", round_id, seats, request_id=request_id))


def correct(casino, round_id, by="auditor", **cards):
    """Propose a correction, and return its id."""
    right = msgspec.convert(cards, CorrectedCards)
    return casino.floor.office.correct(by, round_id, right, "Misread, as the video shows").proposal.change


def mispayments(casino):
    return [(it.round, it.seat, it.player, it.money.text(it.owed)) for it in casino.floor.state.mispayments()]


def told_everywhere(path, round_id):
    """Every form of a round that a person or a regulator gets. Returns the statement in English."""

    def job(log):
        replayed = replay(log, round_id)
        assert replayed.verified, replayed.findings
        assert dispute_file.check(dispute_file.export(log, replayed)).ok
        seats = range(len(replayed.started.seats), 0, -1)
        return [statement(log.created, replayed, at, Words(it)) for at in seats for it in LANGUAGES[::-1]][-1]

    assert "The payout is proved, and the shuffle is not" in run("replay", "--db", path, round_id).stdout
    return read(path, job)
