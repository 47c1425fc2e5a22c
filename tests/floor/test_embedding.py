"""The public Python surface."""

import subprocess
import sys
from decimal import Decimal

import pytest

import housebook
from housebook.floor.live_rollover import roll_over_live
from housebook.floor.rollover import rollover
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


@pytest.mark.parametrize(
    ("ante", "text"), [(Decimal("20.00").normalize(), "20.00"), (Decimal("5.5"), "5.50")]
)
def test_a_decimal_is_an_amount_whatever_its_exponent(dealer, ante, text):
    assert dealer.start_round("main", [SEAT | {"ante": ante}], request_id="1")["seats"][0]["ante"] == text


@pytest.mark.parametrize("ante", ["NaN", "Infinity", "1E+999999999", "1E-999999999"])
def test_a_decimal_that_is_no_amount_is_refused(dealer, ante):
    with refused("bad_amount"):
        dealer.start_round("main", [SEAT | {"ante": Decimal(ante)}], request_id="1")


def test_a_value_of_the_wrong_type_is_named_by_its_argument(dealer, live):
    with refused("bad_value", r"^seats\[1\].ante: Expected `str`, got `float`"):
        dealer.start_round("main", [SEAT, SEAT | {"ante": 10.0}], request_id="1")
    with refused("bad_value", "^request_id: "):
        dealer.decide("main-1", 1, "bet", request_id=7)
    with refused("bad_value", "^places: "):
        dealer.decide("main-1", 1, "bet", places=None, request_id="1")
    with refused("bad_value", r"^seats\[0\].paid: "):
        dealer.record_round("main", [SEAT | {"paid": 5}], request_id="1")
    with refused("bad_value", "^token: "):
        housebook.open_log(live.path, token=5)


def test_the_key_is_found_where_the_commands_find_it(tmp_path, monkeypatch):
    log, other = (played(tmp_path / name, rounds=1) for name in ("t.db", "other.db"))
    (keys := tmp_path / "keys").mkdir()
    for file in {*tmp_path.glob("t.*")} - {log}:
        file.rename(keys / file.name)
    with refused("key_missing", "HOUSEBOOK_KEY_FILE"):
        housebook.open_log(log)
    monkeypatch.setenv("HOUSEBOOK_KEY_FILE", str(keys / "t.key"))
    for path in (log, other):  # release 1.0 opened the other, whatever the variable said
        with housebook.open_log(path) as dealer:
            assert dealer.next_round("main")["round"] == "main-2"
    with refused("wrong_key"):
        housebook.open_log(log, key_file=tmp_path / "other.key")
    monkeypatch.setenv("HOUSEBOOK_KEY_FILE", str(keys / "mistyped.key"))
    with refused("key_missing", "mistyped.key"):
        housebook.open_log(log)


def test_a_live_rollover_is_followed_as_the_commands_follow_it(live):
    first = live.path
    roll_over_live(live.floor, "admin")
    _, token = live.floor.staff.create_token("admin", "dealer")
    live.close()
    with pytest.warns(UserWarning, match=r"casino\.2\.db"), housebook.open_log(first, token=token) as dealer:
        dealer.start_round("main", [SEAT], request_id="1")
        dealer.decide("main-1", 1, "fold", request_id="2")
    assert housebook.replay(first.with_name("casino.2.db"), "main-1")["verified"]
    with refused("no_such_round", "was rolled over"):
        housebook.replay(first, "main-1")


def test_a_closed_log_does_not_call_its_successors_token_wrong(live):
    live.close()
    first, live.path = live.path, live.path.with_name("next.db")
    rollover(first, live.path, sign_in=lambda *_: "admin", recover=None, clock=live.clock)
    live.reopen()
    _, token = live.floor.staff.create_token("admin", "dealer")
    with refused("log_closed", "next.db"):
        housebook.open_log(first, token=token)
