"""`housebook.connect`, and the client that it shares with the commands."""

import socket
import subprocess
import sys
from decimal import Decimal

import pytest

import housebook
from housebook._held_log import HeldLog
from housebook.audit.log.entries import RoundStarted
from housebook.server.client import MAX_SHORT_REPLY_BYTES, Client
from support.by_hand import by_hand
from support.casino import entries_of
from support.refusals import refused
from support.service import Served
from support.stand_ins import answering, losing, proxy_to
from support.wallets import wallet_token

SEAT = {"player": "p1", "ante": "10.00"}


@pytest.fixture
def served(live):
    with Served(live.floor) as served:
        yield served


def starts(live):
    return sum(isinstance(entry, RoundStarted) for entry in entries_of(live.path))


def test_a_connected_dealer_answers_as_an_embedded_one_does(live, served):
    embedded = housebook.Dealer(HeldLog(live.floor, served.token("dealer")))
    with housebook.connect(f"{served.url}/", token=served.token("dealer")) as dealer:
        seen = dealer.next_round("main")
        assert seen == embedded.next_round("main") and dealer.open_round("main") is None
        seats = [SEAT | {"reference": "bet 1"}, {"player": "p2", "ante": Decimal("7.5")}]
        calls = [
            lambda it: it.start_round(
                "main", seats, request_id="1", client_seed="mine", commitment=seen["commitment"]
            ),
            lambda it: it.open_round("main"),
            lambda it: it.view("main-1", 2),
            lambda it: it.decide("main-1", 1, "exchange", places=range(1, 6), request_id="2"),
            lambda it: it.decide("main-1", 1, "bet", request_id="3"),
            lambda it: it.tick(),
            lambda it: it.decide("main-1", 2, "fold", request_id="4"),
            lambda it: it.view("main-1"),
        ]
        for call in calls:  # the second is a retry, so it must also be the same request
            assert call(dealer) == call(embedded)
        assert dealer.view("main-1")["status"] == "settled"
        for code, call in {
            "wrong_table": lambda it: it.next_round("vip"),
            "no_such_seat": lambda it: it.view("main-1", 3),
            "round_not_open": lambda it: it.decide("main-1", 1, "bet", request_id="5"),
            "request_conflict": lambda it: it.start_round("main", [SEAT], request_id="1"),
            "bad_value": lambda it: it.start_round("main", [SEAT | {"ante": 10.0}], request_id="6"),
        }.items():
            for either in dealer, embedded:
                with refused(code):
                    call(either)
        with refused("bad_value"):
            dealer.view("main-1/seed?")
    with refused("log_not_open"):
        dealer.next_round("main")


def test_a_round_dealt_by_hand_is_recorded_over_http_as_it_is_in_place(live, served):
    live.approve_rules("pit", by_hand())
    seats = [SEAT | {"cards": "Js Jh 4d 4c 9s", "decisions": ["bet"]}]
    with housebook.connect(served.url, token=served.token("dealer")) as connected:
        over_http, in_place = (
            (
                dealer.record_round("pit", seats, dealer="3s 3h Kd 8c 2d", number=7, request_id="1"),
                dealer.record_paid("pit-1", [{"seat": 1, "paid": Decimal(40)}], request_id="2"),
            )
            for dealer in (connected, housebook.Dealer(HeldLog(live.floor, served.token("dealer"))))
        )
    assert over_http == in_place and over_http[0]["seats"][0]["net"] == "50.00"


def test_a_wallets_token_is_told_that_it_cannot_deal(live, served):
    with refused("wrong_role", "a wallet's token.*Give a dealer's"):
        housebook.connect(served.url, token=wallet_token(live))


def test_a_lost_reply_is_asked_for_again_and_deals_once(live, served):
    with (
        proxy_to(served.url, losing("/rounds", 2)) as (url, heard),
        housebook.connect(url, token=served.token("dealer")) as dealer,
    ):
        assert dealer.start_round("main", [SEAT], request_id="once")["round"] == "main-1"
    assert (sum("POST" in request for request in heard), starts(live)) == (3, 1)


@pytest.mark.parametrize("instead", [None, (502, {}, b"Bad gateway"), (200, {}, b"<html>")])
def test_a_write_that_is_never_answered_says_that_it_may_have_been_done(live, served, instead):
    with (
        proxy_to(served.url, lambda path, reply: instead if "/rounds" in path else reply) as (url, _),
        housebook.connect(url, token=served.token("dealer"), retry_seconds=0.1) as dealer,
        pytest.raises(housebook.Refusal, match=r"may have been done.*'once'") as raised,
    ):
        dealer.start_round("main", [SEAT], request_id="once")
    assert (raised.value.code, starts(live)) == ("outcome_unknown", 1)


@pytest.mark.parametrize(
    ("status", "code", "told"),
    [(401, "sign_in_failed", "outcome_unknown"), (409, "stale_rules", "stale_rules")],
)
def test_only_a_refusal_on_the_merits_ends_the_doubt_about_an_earlier_attempt(status, code, told):
    replies = iter([None, (status, {}, b'{"error": {"code": "%s", "message": "No."}}' % code.encode())])
    with answering(lambda *_: next(replies)) as (url, _), refused(told):
        Client(url, 5).json("/", {}, "write")


def test_a_write_with_no_request_id_is_not_sent_twice():
    with answering(lambda *_: None) as (url, heard), refused("outcome_unknown"):
        Client(url, 5).json("/", {}, "unrepeatable")
    assert len(heard) == 1


def test_a_wrong_address_or_token_shows_at_once(served):
    for token in "hb_wrong", "line\nbreak", "":
        with refused("sign_in_failed"):
            housebook.connect(served.url, token=token)
    for url in "casino.db", "", "ftp://127.0.0.1", served.url.replace("//", "//me:secret@"), "http://[":
        with pytest.raises(housebook.Refusal) as raised:
            Client(url, 0)
        assert raised.value.code == "bad_url" and "secret" not in raised.value.message
    with socket.socket() as ours, refused("service_unreachable"):
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        housebook.connect(f"http://127.0.0.1:{ours.getsockname()[1]}", token="hb_any", retry_seconds=0)


def test_a_redirect_is_not_followed():
    with (
        answering(lambda *_: (200, {}, b"{}")) as (elsewhere, heard),
        answering(lambda *_: (307, {"location": elsewhere}, b"")) as (url, _),
        refused("bad_reply"),
    ):
        housebook.connect(url, token="hb_any")
    assert heard == []


@pytest.mark.parametrize(("extra", "code"), [(0, "busy"), (1, "bad_reply")])
def test_an_error_is_read_only_up_to_its_limit(extra, code):
    error = b'{"error": {"code": "busy", "message": "Later."}}'.ljust(MAX_SHORT_REPLY_BYTES + extra)
    with answering(lambda *_: (429, {}, error)) as (url, _), refused(code):
        Client(url, 0).json("/")


def test_only_plain_http_beyond_this_machine_counts_as_exposed():
    """Making a client sends nothing."""
    for url in "http://127.0.0.1:1", "http://[::1]:1", "http://localhost:1", "https://casino.example":
        assert not Client(url, 0).is_exposed
    for url in "http://casino.example", "http://192.0.2.1", "http://127.0.0.1.example":
        assert Client(url, 0).is_exposed


def test_commands_that_need_no_service_load_no_client(live):
    program = (
        "import sys\n"
        "from housebook.cli.main import main\n"
        "def loads(*typed):\n"
        "    main(typed, standalone_mode=False)\n"
        "    return {'httpx', 'fastapi', 'housebook.server.operations'} & set(sys.modules)\n"
        "assert loads('--help') == loads('rules', 'show', 'oasis') == set()\n"
        "assert loads('table', 'suspend', 'main', '--db', sys.argv[1]) == {'housebook.server.operations'}\n"
    )
    _, token = live.floor.staff.create_token("admin", "manager1")
    live.close()
    done = subprocess.run(
        [sys.executable, "-P", "-c", program, live.path],
        env={"HOUSEBOOK_TOKEN": token},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
