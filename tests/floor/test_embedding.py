"""The public Python surface."""

import subprocess
import sys
from decimal import Decimal

import pytest

import housebook
from support.casino import played
from support.commands import one_json, run
from support.refusals import refused

SEAT = {"player": "p1", "ante": "10.00"}


@pytest.fixture
def dealer(live):
    _, token = live.floor.staff.create_token("admin", "dealer")
    live.close()
    with housebook.open_log(str(live.path), token=token) as opened:
        yield opened


def test_a_round_is_played_replayed_and_verified(dealer, live):
    seen = dealer.next_round("main")
    seats = [SEAT, {"player": "p2", "ante": Decimal("7.5")}]
    table = dealer.start_round(
        "main", seats, request_id="1", client_seed="mine", commitment=seen["commitment"]
    )
    assert [(seat["ante"], seat["cards"]) for seat in table["seats"]] == [("10.00", None), ("7.50", None)]
    mine, theirs = dealer.view(seen["round"], 1)["seats"]
    assert (len(mine["cards"]), theirs["cards"]) == (5, None)
    dealer.decide(seen["round"], 1, "exchange", places=range(1, 6), request_id="2")
    dealer.decide(seen["round"], 1, "bet", request_id="3")
    assert dealer.open_round("main") == seen["round"]
    last = dealer.decide(seen["round"], 2, "fold", request_id="4")
    assert last == dealer.decide(seen["round"], 2, "fold", request_id="4")

    replayed = housebook.replay(live.path, seen["round"])
    assert replayed == one_json("replay", "--db", live.path, seen["round"])
    assert replayed["seats"][0]["dealt"] == mine["cards"]
    assert [seat["net"] for seat in replayed["seats"]] == [seat["net"] for seat in last["seats"]]
    key, head = (run(command, "--db", live.path).stdout for command in ("key", "checkpoint"))
    verdict = housebook.verify(live.path, key=key, checkpoints=[head])
    assert (verdict["ok"], verdict["anchored"], verdict["rounds"]) == (True, True, 1)


@pytest.mark.parametrize(
    "seat", [SEAT | {"ante": 10.0}, SEAT | {"ante": 1000}, SEAT | {"anty": "5"}, {"player": "p1"}, "p1"]
)
def test_money_is_a_decimal_string_so_that_no_unit_is_guessed(dealer, seat):
    with refused("bad_value"):
        dealer.start_round("main", [seat], request_id="1")
    assert dealer.open_round("main") is None


def test_a_write_cannot_do_without_a_request_id(dealer):
    with refused("bad_value"):
        dealer.start_round("main", [SEAT], request_id=None)


def test_a_live_log_needs_a_dealers_token(live):
    _, token = live.floor.staff.create_token("admin", "auditor")
    live.close()
    with refused("sign_in_needed"):
        housebook.open_log(live.path)
    with housebook.open_log(live.path, token=token) as auditor, refused("wrong_role"):
        auditor.next_round("main")


def test_a_closed_dealer_refuses(dealer):
    dealer.close()
    with pytest.raises(housebook.Refusal, match="not open"):
        dealer.next_round("main")


def test_importing_is_lazy_and_embedding_prints_nothing(tmp_path):
    program = (
        "import sys, housebook\n"
        "assert 'msgspec' not in sys.modules\n"
        "with housebook.open_log(sys.argv[1]) as dealer: dealer.next_round('main')\n"
        "assert not {'scipy', 'matplotlib', 'fastapi'} & set(sys.modules)"
    )
    command = [sys.executable, "-P", "-c", program, played(tmp_path / "t.db", rounds=1)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
